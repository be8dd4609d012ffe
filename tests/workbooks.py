"""Workbooks, written by other people's libraries, from {sheet name: rows}."""

import io

import openpyxl
import xlwt
from odf import opendocument, table, text


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def xlsx(sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def xls(sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for line, row in enumerate(rows):
            for place, value in enumerate(row):
                sheet.write(line, place, value)
    return saved(book)


def ods_cell(value):
    if not isinstance(value, str):
        return table.TableCell() if value is None else table.TableCell(valuetype="float", value=value)
    cell = table.TableCell(valuetype="string")
    cell.addElement(text.P(text=value))
    return cell


def ods(sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for row in rows:
            sheet.addElement(line := table.TableRow())
            for value in row or [None]:
                line.addElement(ods_cell(value))
    return saved(book)


WRITERS = {"xlsx": xlsx, "xls": xls, "ods": ods}
