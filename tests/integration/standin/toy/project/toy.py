import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def main():
    """Posts to a route of the repository, and prints the status."""
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/{sys.argv[1]}"
    body = json.dumps(json.loads(sys.argv[2])).encode()
    try:
        status = urlopen(Request(url, body, {"Authorization": f"Bearer {os.environ['TOKEN']}"})).status
    except HTTPError as error:
        status = error.code
    print(f"answered {status}")
