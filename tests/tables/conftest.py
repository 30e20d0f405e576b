import openpyxl
import pytest


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as they are, or sheets of rows as a workbook."""

    def save(*content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content[0], list):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for rows in content:
                sheet = book.create_sheet()
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(content[0].encode() if isinstance(content[0], str) else content[0])
        return path

    return save
