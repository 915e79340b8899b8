import pytest

from ciharness.github.toolchains import folder_files, used_by, versions_in


@pytest.mark.parametrize(
    ("files", "versions"),
    [
        ({".nvmrc": "v20.19.1\n", "api/.python-version": "# Ours\n3.12\n"}, {"node": "20.19.1", "python": "3.12"}),
        ({".nvmrc": "lts/iron"}, {"node": "lts/iron"}),
        ({".nvmrc": "\ufeff24 \r\n"}, {"node": "24"}),
        ({".nvmrc": "v24.1.0\r\n".encode("utf-16")}, {"node": "24.1.0"}),
        ({".nvmrc": "20", "web/.nvmrc": "18", ".tool-versions": "nodejs 16"}, {"node": "20"}),
        (
            {".tool-versions": "nodejs 24.0.1\njava temurin-21.0.2+13.0.LTS\npython 3.13.1 3.11.9\n"},
            {"node": "24.0.1", "java": "21", "python": "3.13.1"},
        ),
        ({"api/pom.xml": "<!-- <java.version>11</java.version> --><java.version>21</java.version>"}, {"java": "21"}),
        ({"pom.xml": "<maven.compiler.source>1.8</maven.compiler.source>"}, {"java": "8"}),
        ({"build.gradle.kts": "languageVersion = JavaLanguageVersion.of(25)"}, {"java": "25"}),
        ({"build.gradle": "sourceCompatibility = JavaVersion.VERSION_1_8"}, {"java": "8"}),
        ({".nvmrc": "${{ secrets.KEY }}", ".python-version": "my-venv", "node_modules/.nvmrc": "6"}, {}),
    ],
)
def test_versions_come_from_the_apps_own_files(tmp_path, files, versions):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert versions_in(folder_files(tmp_path)) == {"node": "", "java": "", "python": ""} | versions


def test_an_app_gets_the_toolchains_that_it_has_files_for():
    assert used_by(dict.fromkeys(["web/package.json", "api/pyproject.toml", "not-a-pom.xml"])) == {"node", "python"}
