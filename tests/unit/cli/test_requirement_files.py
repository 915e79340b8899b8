import pytest

from ciharness.cli.requirement_files import read_requirement
from ciharness.errors import BadInput
from ciharness.model.attachment import MAX_ATTACHMENT_BYTES
from tests.support.documents import PNG, docx, pdf


def saved(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def test_documents_are_the_requirement_unless_there_is_a_text(tmp_path):
    files = saved(tmp_path, {"需求 一.DOCX": docx("做一个待办清单"), "rules.pdf": pdf("Tax is 7%."), "page.png": PNG})
    requirement, enclosures = read_requirement(None, files)
    assert requirement.split() == ["做一个待办清单", "Price", "Tax", "is", "7%."]
    assert list(enclosures.contents) == ["需求-一.docx", "rules.pdf", "page.png"]
    assert read_requirement("As attached.", files) == ("As attached.", enclosures)
    texts = saved(tmp_path, {"a.md": b"One.", "b": b"Two."})
    assert read_requirement(None, [*texts, *files]) == ("One.\n\nTwo.", enclosures)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf("Secret.", password="x"), "password"),
        ("a.pdf", lambda: b"", "damaged"),
        ("a.docx", lambda: docx("Cut.")[:60], "damaged"),
        ("a.png", lambda: b"<html>", "not a PNG"),
        ("a.png", lambda: PNG + bytes(MAX_ATTACHMENT_BYTES), "larger than 10 MB"),
        ("a.html", lambda: "中文".encode("gbk"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, content, cause):
    with pytest.raises(BadInput) as refused:
        read_requirement("Notes.", saved(tmp_path, {name: content()}))
    assert name in refused.value.cause and cause in refused.value.cause


def test_a_scan_is_named_and_pictures_alone_are_no_requirement(tmp_path, capsys):
    with pytest.raises(BadInput, match="no text"):
        read_requirement(None, saved(tmp_path, {"scan.pdf": pdf(""), "page.png": PNG}))
    assert "scan.pdf" in capsys.readouterr().out
