"""Trading the job's OIDC token for a bearer token of the cloud that serves the model."""

import base64
import hashlib
import hmac
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

import requests

from ciharness.errors import BadInput, MissingTool
from ciharness.messages import message
from ciharness.model.runner_policy import Oidc
from ciharness.system.secrets import keep_secret

TIMEOUT_SECONDS = 60
RENEW_SECONDS = 20 * 60
"""The clouds' tokens last an hour, and a call may take longer."""
AWS_STS = "https://sts.{region}.amazonaws.com/"
BEDROCK_HOST = "bedrock.amazonaws.com"
GOOGLE_STS = "https://sts.googleapis.com/v1/token"
GOOGLE_IAM = "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/{account}:generateAccessToken"
ENTRA = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


@contextmanager
def signed_in(oidc: Oidc, aws_region: str | None) -> Iterator[None]:
    """Keeps the token in this process's environment, where the sandbox finds it and an agent does not."""
    ended = threading.Event()

    def sign_in() -> None:
        if oidc.aws_role:
            name, token = "AWS_BEARER_TOKEN_BEDROCK", _aws(oidc, aws_region or "us-east-1")
        elif oidc.google_provider:
            name, token = "CIHARNESS_VERTEX_TOKEN", _google(oidc)
        else:
            name, token = "ANTHROPIC_FOUNDRY_AUTH_TOKEN", _azure(oidc)
        keep_secret([token])
        os.environ[name] = token

    def renew() -> None:
        while not ended.wait(RENEW_SECONDS):
            with suppress(BadInput):
                sign_in()

    sign_in()
    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield
    finally:
        ended.set()
        renewing.join()


def _aws(oidc: Oidc, region: str) -> str:
    form = {
        "Action": "AssumeRoleWithWebIdentity",
        "Version": "2011-06-15",
        "RoleArn": oidc.aws_role,
        "RoleSessionName": "ciharness",
        "WebIdentityToken": _oidc_token("sts.amazonaws.com"),
    }
    answer = _ask("POST", AWS_STS.format(region=region), data=form)
    given = answer["AssumeRoleWithWebIdentityResponse"]["AssumeRoleWithWebIdentityResult"]["Credentials"]
    return bedrock_key(given, region, datetime.now(UTC))


def bedrock_key(credentials: dict[str, str], region: str, now: datetime) -> str:
    """Bedrock's short-term API key is one request, presigned with Signature Version 4."""
    moment, scope = f"{now:%Y%m%dT%H%M%SZ}", [f"{now:%Y%m%d}", region, "bedrock", "aws4_request"]
    parameters = {
        "Action": "CallWithBearerToken",
        "X-Amz-Algorithm": "AWS4-HMAC-SHA256",
        "X-Amz-Credential": "/".join([credentials["AccessKeyId"], *scope]),
        "X-Amz-Date": moment,
        "X-Amz-Expires": "3600",
        "X-Amz-Security-Token": credentials["SessionToken"],
        "X-Amz-SignedHeaders": "host",
    }
    query = urlencode(sorted(parameters.items()), quote_via=quote)
    request = f"POST\n/\n{query}\nhost:{BEDROCK_HOST}\n\nhost\n{hashlib.sha256().hexdigest()}"
    signed = "\n".join(["AWS4-HMAC-SHA256", moment, "/".join(scope), hashlib.sha256(request.encode()).hexdigest()])
    signature = f"AWS4{credentials['SecretAccessKey']}".encode()
    for part in (*scope, signed):
        signature = hmac.digest(signature, part.encode(), "sha256")
    address = f"{BEDROCK_HOST}/?{query}&X-Amz-Signature={signature.hex()}&Version=1"
    return f"bedrock-api-key-{base64.b64encode(address.encode()).decode()}"


def _google(oidc: Oidc) -> str:
    audience = f"//iam.googleapis.com/{oidc.google_provider}"
    form = {
        "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
        "audience": audience,
        "scope": GOOGLE_SCOPE,
        "requested_token_type": "urn:ietf:params:oauth:token-type:access_token",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "subject_token": _oidc_token(f"https:{audience}"),
    }
    token = _ask("POST", GOOGLE_STS, data=form)["access_token"]
    if oidc.google_service_account:
        url = GOOGLE_IAM.format(account=oidc.google_service_account)
        token = _ask("POST", url, bearer=token, json={"scope": [GOOGLE_SCOPE]})["accessToken"]
    return str(token)


def _azure(oidc: Oidc) -> str:
    form = {
        "grant_type": "client_credentials",
        "client_id": oidc.azure_client,
        "scope": "https://cognitiveservices.azure.com/.default",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": _oidc_token("api://AzureADTokenExchange"),
    }
    answer = _ask("POST", ENTRA.format(tenant=oidc.azure_tenant), data=form)
    return str(answer["access_token"])


def _oidc_token(audience: str) -> str:
    url, bearer = os.environ.get("ACTIONS_ID_TOKEN_REQUEST_URL"), os.environ.get("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
    if not (url and bearer):
        raise BadInput(message("github.fault.no_oidc"), message("github.remedy.no_oidc"))
    token = str(_ask("GET", url, bearer=bearer, params={"audience": audience})["value"])
    keep_secret([token])
    return token


def _ask(method: str, url: str, bearer: str | None = None, **content: Any) -> Any:
    """A refusal is BadInput, and halts the build. An outage is MissingTool, and the job is tried again."""
    headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {bearer}"} if bearer else {})
    address = url.partition("?")[0]
    try:
        answer = requests.request(method, url, headers=headers, timeout=TIMEOUT_SECONDS, **content)
        if answer.ok:
            return json.loads(answer.content)
    except (requests.RequestException, ValueError) as error:
        raise MissingTool(message("github.fault.sign_in", url=address, said=type(error).__name__)) from error
    cause = message("github.fault.sign_in", url=address, said=f"{answer.status_code} {answer.text[:1000]}")
    if answer.status_code == requests.codes.too_many_requests or answer.status_code >= requests.codes.server_error:
        raise MissingTool(cause)
    raise BadInput(cause, message("github.remedy.sign_in"))
