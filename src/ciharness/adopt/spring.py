"""Spring Boot, built with Maven or Gradle."""

import re

from ciharness.adopt.database import connect, engine_of
from ciharness.adopt.folder import Folder, Part
from ciharness.messages import message

RESOURCES = "src/main/resources"
DATASOURCE = " ".join(f'SPRING_DATASOURCE_{key}="$JDBC_DATABASE_{key}"' for key in ("URL", "USERNAME", "PASSWORD"))


def read(folder: Folder) -> Part | None:
    build = folder.read("pom.xml") or folder.read("build.gradle", "build.gradle.kts")
    if not re.search(r"spring-boot|org\.springframework\.boot", build) or not folder.has("src/main"):
        return None
    if folder.has("pom.xml"):
        setup, run, test = (f"mvn --batch-mode --quiet {goal}" for goal in ("compile", "spring-boot:run", "test"))
        keep, reports = "target", "target/surefire-reports/TEST-*.xml"
    else:
        gradle = "sh gradlew" if folder.has("gradlew") else "gradle"
        setup, run, test = (f"{gradle} --no-daemon --quiet {task}" for task in ("classes", "bootRun", "test"))
        keep, reports = "build", "build/test-results/test/TEST-*.xml"
    run = f"SERVER_ADDRESS=127.0.0.1 SERVER_PORT=$PORT {run}"
    part = Part("Spring Boot", "backend", folder, {"cwd": folder.cwd, "setup": setup, "run": run, "keep": [keep]})
    part.tests = {"cwd": folder.cwd, "run": test, "reports": reports} if folder.has("src/test") else None
    if folder.has(migrations := f"{RESOURCES}/db/migration"):
        part.migrations = folder.from_root(migrations)
    _add_database(part, build)
    return part


def _add_database(part: Part, build: str) -> None:
    settings = part.folder.read(f"{RESOURCES}/application.*")
    if profile := re.search(r"profiles[.:\s]+active\s*[=:]\s*(\w+)", settings):
        settings = part.folder.read(f"{RESOURCES}/application-{profile[1]}.*") + settings
    url = re.search(r"(?m)^[^#\n]*jdbc:(\w+)(:mem\b)?", settings)
    embedded = re.search(r"h2database|hsqldb|derby", build)
    if url[2] if url else embedded:
        part.remarks.append(message("adopt.in_memory"))
    elif engine := engine_of(url[1] if url else build):
        part.engine = engine
        for command in filter(None, (part.process, part.tests)):
            command["run"] = f"{DATASOURCE} {command['run']}"
    elif url:
        part.unsure = message("adopt.other_store", store=url[1])
    connect(part, build, ["DATABASE_URL"])
