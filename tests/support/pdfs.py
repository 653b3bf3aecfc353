"""Small real PDFs."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(f"/{value}") if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def pdf(*pages, password=None):
    """Each page is its text, its drawing operators as bytes, or None for a page that holds only a picture."""
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(612, 792)
        font = _names(Type="Font", Subtype="Type1", BaseFont="Helvetica")
        page[NameObject("/Resources")] = _names(Font=_names(F1=font))
        content = DecodedStreamObject()
        if text is None:
            content.set_data(b"q 500 0 0 700 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G ID \x10\xf0 EI Q")
        elif isinstance(text, bytes):
            content.set_data(text)
        else:
            lines = " ".join(f"<{line.encode().hex()}> Tj T*" for line in text.split("\n"))
            content.set_data(f"BT /F1 10 Tf 12 TL 50 750 Td {lines} ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    saved = io.BytesIO()
    writer.write(saved)
    return saved.getvalue()
