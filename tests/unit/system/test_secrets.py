import base64

import pytest

from ciharness.system.secrets import GITHUB_TOKEN_VARIABLES, MODEL_KEY_VARIABLES, holds_secret, redact, scrub_folder

SECRET = "dummy-secret-???>>>0123456789"


@pytest.fixture(autouse=True)
def one_secret(monkeypatch):
    for name in MODEL_KEY_VARIABLES + GITHUB_TOKEN_VARIABLES:
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("GITHUB_TOKEN", f"{SECRET}\n")


def test_only_the_secret_is_replaced():
    assert redact(f"密钥 {SECRET}, {SECRET}.") == "密钥 [redacted], [redacted]."
    assert not holds_secret(b"dummy-secret")


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("before", ["", "a", "ab", "x-access-token:"])
def test_base64_is_found_wherever_the_secret_starts(encode, before):
    for after in ("", "\n", "more"):
        encoded = encode(f"{before}{SECRET}{after}".encode())
        assert holds_secret(encoded)
        assert len(redact(encoded.decode()).replace("[redacted]", "")) <= len(encoded) - len(SECRET)


def test_a_secret_that_contains_another_goes_whole(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{SECRET}-and-more")
    assert redact(f"{SECRET}-and-more") == "[redacted]"


def test_a_placeholder_key_does_not_damage_text(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    assert redact("display: none") == "display: none"


def test_scrubbing_reaches_every_file_and_nothing_outside(tmp_path):
    outside, logs = tmp_path / "outside", tmp_path / "logs"
    outside.write_bytes(SECRET.encode())
    (logs / "deep").mkdir(parents=True)
    (logs / "deep/binary.log").write_bytes(b"\xff" + SECRET.encode())
    (logs / "link").symlink_to(outside)
    (logs / "parent").symlink_to(tmp_path)
    scrub_folder(logs)
    assert (logs / "deep/binary.log").read_bytes() == b"\xff[redacted]"
    assert outside.read_bytes() == SECRET.encode()
