"""Where a build is kept, and the steps that change it. It knows nothing of GitHub."""
