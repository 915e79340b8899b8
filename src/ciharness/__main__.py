from ciharness.cli.main import main

main()
