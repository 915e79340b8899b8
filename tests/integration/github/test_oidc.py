"""Signing in to each cloud, against a server that takes only the job's token for the right audience."""

import base64
import json
import os
import threading
import time
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import pytest

from ciharness.errors import BadInput, MissingTool
from ciharness.github import oidc
from ciharness.model.runner_policy import Oidc
from ciharness.system import secrets

AWS = {"AccessKeyId": "AKIDDUMMY", "SecretAccessKey": "dummy/secret", "SessionToken": "dummy+session/token="}
POOL = "projects/1/locations/global/workloadIdentityPools/p/providers/github"


class Clouds(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        known = self.headers["Authorization"] == "Bearer of-the-job" and "api-version" in query
        self.answer(known, {"value": f"jwt-for-{query['audience']}"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/aws/eu-west-1":
            trusted = (form["WebIdentityToken"], form["RoleArn"]) == ("jwt-for-sts.amazonaws.com", "arn:ours")
            result = {"AssumeRoleWithWebIdentityResult": {"Credentials": AWS}}
            self.answer(trusted, {"AssumeRoleWithWebIdentityResponse": result})
        elif self.path == "/google":
            self.answer(form["subject_token"] == f"jwt-for-https:{form['audience']}", {"access_token": "federated"})
        elif self.path == "/google/builder":
            self.answer(self.headers["Authorization"] == "Bearer federated", {"accessToken": "of-the-account"})
        elif self.path == "/azure/ours":
            trusted = form["client_assertion"] == "jwt-for-api://AzureADTokenExchange"
            self.answer(trusted, {"access_token": f"of-entra-{time.monotonic_ns()}"})
        else:
            self.send_error(503)

    def answer(self, allowed, body):
        self.send_response(200 if allowed else 403)
        self.end_headers()
        self.wfile.write(json.dumps(body if allowed else {"error": "AccessDenied"}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def clouds(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Clouds) as server, mock.patch.dict(os.environ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        routes = {"AWS_STS": "aws/{region}", "GOOGLE_STS": "google", "GOOGLE_IAM": "google/{account}"}
        for name, route in (routes | {"ENTRA": "azure/{tenant}"}).items():
            monkeypatch.setattr(oidc, name, f"{url}/{route}")
        monkeypatch.setattr(secrets, "_kept", set())
        os.environ["ACTIONS_ID_TOKEN_REQUEST_URL"] = f"{url}/token?api-version=2.0"
        os.environ["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = "of-the-job"
        yield
        server.shutdown()


@pytest.mark.parametrize(
    ("settings", "variable", "token"),
    [
        ({"aws_role": "arn:ours"}, "AWS_BEARER_TOKEN_BEDROCK", "bedrock-api-key-"),
        ({"google_provider": POOL}, "CIHARNESS_VERTEX_TOKEN", "federated"),
        ({"google_provider": POOL, "google_service_account": "builder"}, "CIHARNESS_VERTEX_TOKEN", "of-the-account"),
        ({"azure_tenant": "ours", "azure_client": "app"}, "ANTHROPIC_FOUNDRY_AUTH_TOKEN", "of-entra"),
    ],
)
def test_each_cloud_gives_a_key_that_the_sandbox_knows_to_hide(settings, variable, token):
    with oidc.signed_in(Oidc(**settings), "eu-west-1"):
        assert secrets.model_keys()[variable].startswith(token)
        assert secrets.redact(os.environ[variable]) == "[redacted]"


def test_a_token_is_renewed_and_the_old_one_stays_hidden(monkeypatch):
    monkeypatch.setattr(oidc, "RENEW_SECONDS", 0.01)
    with oidc.signed_in(Oidc(azure_tenant="ours", azure_client="app"), None):
        first, deadline = os.environ["ANTHROPIC_FOUNDRY_AUTH_TOKEN"], time.monotonic() + 60
        while os.environ["ANTHROPIC_FOUNDRY_AUTH_TOKEN"] == first:
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert secrets.redact(first) == "[redacted]"


def test_a_refusal_an_outage_and_a_missing_permission_are_told_apart():
    with pytest.raises(BadInput, match=r"(?s)AccessDenied.*trusts"), oidc.signed_in(Oidc(aws_role="x"), "eu-west-1"):
        pass
    with pytest.raises(MissingTool, match="503"), oidc.signed_in(Oidc(aws_role="arn:ours"), "down"):
        pass
    del os.environ["ACTIONS_ID_TOKEN_REQUEST_URL"]
    with pytest.raises(BadInput, match="id-token: write"), oidc.signed_in(Oidc(aws_role="arn:ours"), "eu-west-1"):
        pass


def test_the_bedrock_key_has_the_signature_that_amazons_own_generator_gives():
    key = oidc.bedrock_key(AWS, "eu-west-1", datetime(2026, 12, 31, 6, 30, 23))
    signature = "cd18068128bb5c21524945a13c2741ee71141d0feba29269ac3f99da76002181"
    assert base64.b64decode(key.removeprefix("bedrock-api-key-")).decode().endswith(f"={signature}&Version=1")
