import csv

import openpyxl
import pytest


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as they are, or tabs of rows as a workbook. A dict gives each tab's name and CSV."""

    def save(*content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content[0], list | dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for tab, rows in content[0].items() if isinstance(content[0], dict) else enumerate(content):
                sheet = book.create_sheet(str(tab))
                for row in csv.reader(rows.splitlines()) if isinstance(rows, str) else rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(content[0].encode() if isinstance(content[0], str) else content[0])
        return path

    return save
