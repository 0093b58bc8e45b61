"""A table saved as people save it gives its clean twin, or a message whose remedy does."""

import unicodedata

import pandas as pd
import pytest
from openpyxl import Workbook

from causal import read_spreadsheet
from causal.spreadsheet import overview

ROWS = [
    ["tienda", "región", "ventas", "nota", "promoción"],
    ["T1", "None", "1262", "5.7", "Sí"],
    ["T1", "NA", "980", "0.25", "No"],
    ["T2", "Sur", "12040", "", "Sí"],
    ["T2", "Sur", "1100", "-3", "No"],
]
CLEAN = "\n".join(map(",".join, ROWS)) + "\n"
SPANISH = (
    CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace("1262", "1.262")
    .replace("12040", "12.040")
    .replace("1100", "1.100")
)
REQUESTED = {"numbers": ["ventas", "nota", "promoción"], "labels": ["tienda", "región"]}


def assert_clean(frame):
    assert frame.ventas.tolist() == [1262, 980, 12040, 1100] and frame["promoción"].tolist() == [1, 0, 1, 0]
    assert frame.nota.fillna(99).tolist() == [5.7, 0.25, 99, -3]
    assert frame.tienda.tolist() == ["T1", "T1", "T2", "T2"] and frame["región"].tolist() == [
        "None",
        "NA",
        "Sur",
        "Sur",
    ]


@pytest.fixture
def read_content(tmp_path):
    def read_file(content, **options):
        (path := tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_spreadsheet(path, **REQUESTED | options)

    return read_file


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Encuesta,,,,\n,,,,\n" + CLEAN + ",,,,\n\n",
        CLEAN.replace(",", " , ").replace("T1 ", "T1\u00a0", 1),
        CLEAN.replace("Sí", "SÍ", 1).replace("No\n", "false\n").replace(",,", ",n/a,").replace("-3", "−3"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("ventas", "VENTAS").replace("T1,None", ",,-,-,\nT1,None"),
        CLEAN.replace("\n", ",\n"),
    ],
)
def test_irregular_files_give_the_clean_table(read_content, content):
    assert_clean(read_content(content))


@pytest.mark.parametrize(
    ("content", "options", "words", "remedy"),
    [
        (CLEAN.encode("cp1252"), {}, "encoding='cp1252'", {"encoding": "cp1252"}),
        (SPANISH, {}, "sep=';'", {"sep": ";", "decimal": ",", "thousands": "."}),
        (CLEAN.replace(",", "\t"), {}, r"sep='\\t'", {"sep": "\t"}),
        (SPANISH, {"sep": ";"}, "is 1.262 in the thousands", {"decimal": ",", "thousands": "."}),
        (SPANISH, {"sep": ";", "decimal": ","}, "row 2: '1.262' is not a number.*thousands=", {"thousands": "."}),
        (CLEAN.replace("1262", '"1,262"'), {}, "'ventas', row 2", {"thousands": ","}),
        ("Encuesta\n\n" + CLEAN, {}, "skip_rows=2", {"skip_rows": 2}),
        (CLEAN.replace(",,", ",#DIV/0!,"), {}, "'nota', row 4: '#DIV/0!'.*missing=", {"missing": ["#DIV/0!"]}),
    ],
)
def test_the_remedy_that_a_message_names_works(read_content, content, options, words, remedy):
    with pytest.raises(ValueError, match=words):
        read_content(content, **options)
    assert_clean(read_content(content, **options | remedy))


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (CLEAN, {"labels": ["region"]}, "no column 'region'. Did you mean 'región'"),
        (CLEAN.replace("5.7", "5,7"), {}, "too many separators"),
        (CLEAN.replace("tienda,", "nota,"), {}, "Two columns are named 'nota'"),
        (CLEAN + "Total,,15382,2.95,\n", {}, "Row 6 holds totals"),
        (CLEAN, {"decimal": ",", "thousands": "."}, "'5.7' is not a number"),
        (CLEAN.splitlines()[0], {}, "no rows"),
        ("", {}, "is empty"),
        (CLEAN.replace("Sí", "").replace("No\n", "\n"), {}, "'promoción' hold no values"),
    ],
)
def test_invalid_input_raises(read_content, content, options, words):
    with pytest.raises(ValueError, match=words):
        read_content(content, **options)


def test_three_decimals_can_be_confirmed_and_a_code_can_mean_missing(read_content):
    content = CLEAN.replace("5.7", "5.712").replace("0.25", "-999")
    with pytest.raises(ValueError, match="thousands=''"):
        read_content(content)
    assert read_content(content, thousands="", missing=[-999]).nota.dropna().tolist() == [5.712, -3]


def test_a_workbook_with_a_title_and_numbers_as_text(tmp_path):
    cells = [
        ["Encuesta", *[None] * 4],
        [None] * 5,
        *ROWS[:3],
        ["T2 ", "sur", 12040, None, True],
        ["T2", "Sur", 1100, -3.0, False],
    ]
    pd.DataFrame(cells).to_excel(path := tmp_path / "data.xlsx", header=False, index=False)
    frame = read_spreadsheet(path, **REQUESTED)
    assert_clean(frame.assign(**{"región": frame["región"].astype(str).replace("sur", "Sur")}))
    shown = overview(frame)
    assert shown.distinct.tolist() == [4, 3, 2, 2, 3] and shown.loc["ventas", "values"] == "from 980 to 12040"
    with pytest.raises(FileNotFoundError, match="no file"):
        read_spreadsheet(tmp_path / "other.xlsx", **REQUESTED)


def read_rows(tmp_path, rows, numbers=("y", "d"), **options):
    (path := tmp_path / "rows.csv").write_text("\n".join(rows), "utf-8")
    return read_spreadsheet(path, numbers, sep=";", decimal=",", **options)


OBSERVATIONS = [f"{index};{index % 7},5;{index % 2}" for index in range(20)]
FOOTNOTE = ["", "Fuente: elaboración propia"]


@pytest.mark.parametrize("label", ["Suma", ""])
@pytest.mark.parametrize("position", [0, 7, 20])
@pytest.mark.parametrize("numbers", [["y", "d"], ["y"]])
def test_a_row_of_totals_is_found_by_its_values(tmp_path, label, position, numbers):
    rows = ["id;y;d", *OBSERVATIONS[:position], f"{label};67;10", *OBSERVATIONS[position:], *FOOTNOTE]
    with pytest.raises(ValueError, match=f"Row {position + 2} holds totals"):
        read_rows(tmp_path, rows, numbers)


def test_a_footnote_is_no_observation(tmp_path):
    assert read_rows(tmp_path, ["id;y;d", *OBSERVATIONS, *FOOTNOTE], ["id", "y"]).y.sum() == 67


def test_a_count_that_equals_the_rest_by_chance_is_no_total(tmp_path):
    assert len(read_rows(tmp_path, ["y;d", "1;0,5", "1;2", "0;3", "1;7", "3;1"])) == 5


@pytest.mark.parametrize("cells", [("732,06 €", "-8 €"), ("732,06%", "-8 %"), ("US$ 732,06", "-US$8")])
def test_a_sign_that_the_whole_column_shares_is_dropped(tmp_path, cells):
    frame = read_rows(tmp_path, ["y;d", f"{cells[0]};Tratado", f"{cells[1]};Control", "#N/D;Control"])
    assert frame.y.dropna().tolist() == [732.06, -8] and frame.d.tolist() == [1, 0, 0]


@pytest.mark.parametrize(("cell", "words"), [("$5", "one unit"), ("5 kg", "only the number")])
def test_advice_never_turns_a_number_into_a_missing_value(tmp_path, cell, words):
    with pytest.raises(ValueError, match=words):
        read_rows(tmp_path, ["y;d", f"{cell};1", "7 €;0"])


@pytest.mark.parametrize(("cell", "code"), [("9999999,0", 9999999), ("-999", -999.0), ("1\u202f000", "1000")])
def test_a_missing_code_is_compared_by_value(tmp_path, cell, code):
    frame = read_rows(tmp_path, ["y;d", f"{cell};1", "2;0"], missing=[code], thousands="\u202f")
    assert frame.y.isna().tolist() == [True, False]


def test_a_stata_file_gives_codes_as_numbers_and_value_labels_as_labels(tmp_path):
    frame = pd.DataFrame({"income": [10, 950, None], "region": [1, 2, 1]})
    labels = {"income": {950: "950 or more"}, "region": {1: "north", 2: "south"}}
    frame.to_stata(path := tmp_path / "data.dta", write_index=False, value_labels=labels)
    actual = read_spreadsheet(path, ["income"], ["region"])
    assert actual.income.fillna(-1).tolist() == [10, 950, -1] and actual.region.tolist() == ["north", "south", "north"]


@pytest.fixture
def workbook():
    book = Workbook()
    for row in [["state", "y"], ["A", 1], [None, 2], ["B", 3]]:
        book.active.append(row)
    return book


def test_merged_cells_fill_down_and_a_distant_cell_is_ignored(tmp_path, workbook):
    workbook.active.merge_cells("A2:A3")
    workbook.active["XFD1048576"] = 1
    workbook.save(path := tmp_path / "data.xlsx")
    assert read_spreadsheet(path, ["y"], ["state"]).state.tolist() == ["A", "A", "B"]


@pytest.mark.parametrize(("sheet", "words"), [(0, "row 4: the formula"), ("blank", "is empty"), ("other", "'blank'")])
def test_a_workbook_without_the_values_says_why(tmp_path, workbook, sheet, words):
    workbook.active["B4"] = "=B2+B3"
    workbook.create_sheet("blank")
    workbook.save(path := tmp_path / "data.xlsx")
    with pytest.raises(ValueError, match=words):
        read_spreadsheet(path, ["y"], sheet=sheet)
