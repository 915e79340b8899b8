"""The smallest files of each kind that a requirement may come with."""

import base64
import io
import zipfile

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def docx(text, cell="Price"):
    paragraph = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>".format
    body = f"{paragraph(text)}<w:tbl><w:tr><w:tc>{paragraph(cell)}</w:tc></w:tr></w:tbl>"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>')
        archive.writestr("word/media/image1.png", PNG)
    return file.getvalue()


def pdf(text, password=None):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file = PdfWriter(), io.BytesIO()
    page, stream = writer.add_blank_page(300, 100), ContentStream(None, writer)
    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = named(Font=named(F1=font))
    stream.set_data(f"BT /F1 12 Tf 10 50 Td ({text}) Tj ET".encode())
    page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()
