import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import graphfield as gf
from graphfield.io.atomic import check_writable, replacing
from graphfield.io.export import write_table
from graphfield.io.tables import find_column, read_table

CLEAN = pd.DataFrame(
    {"speed": [1234.5, np.nan, -2.0], "count": [1200, 0, 3], "label": ["oak", "elm", np.nan]},
    index=pd.Index(["01", "02", "01"], name="node"),
)
HEADER, ROWS = "node,speed,count,label\n", "01,1234.5,1200,oak\n02,,0,elm\n01,-2,3,\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROWS,
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace(",", "\t"),
        (HEADER + ROWS).replace(",", " , "),
        (HEADER + ROWS).replace("\n", ",\n"),
        "".join(f",,{line}\n" for line in (HEADER + ROWS).split()),
        (HEADER + ROWS).replace(",", ";").replace(".", ","),
        "node;speed;count;label\n01;1.234,5;1.200;oak\n02;NA;0;elm\n01;−2;3;NA\n",
        HEADER + '01,"1,234.5","1,200",oak\n02,n/a,0,elm\n01,-2,3,\n',
        "A survey\n" + HEADER + ROWS,
        "A survey,,,\n,,,\n" + HEADER + "\n" + ROWS + ",,,\n\n",
        "Exported,2024\n\n" + HEADER + ROWS,
        ",Measured,,\n" + HEADER + ROWS,
        "# " + HEADER + ROWS,
        HEADER + ROWS + "Total,1232.5,1203,\n",
        CLEAN.reset_index().to_csv(),
        '"node" "speed" "count" "label"\n"1" "01" 1234.5 1200 "oak"\n"2" "02" NA 0 "elm"\n'
        '"3" "01" -2 3 NA\n',
    ],
)
def test_one_table_in_many_layouts(file, text):
    assert_frame_equal(read_table(file(text)), CLEAN)


@pytest.mark.parametrize("name", ["a.csv", "a.TSV", "a.csv.gz", "a.xlsx", "a.parquet"])
def test_round_trip(tmp_path, name):
    table = CLEAN.assign(note=['a "b", c', "d\te", "=1+1"], flag=[True, False, True])
    write_table(table, tmp_path / name)
    assert_frame_equal(read_table(tmp_path / name), table)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_standard_output(capsys):
    write_table(pd.DataFrame({"mean": [0.1, np.nan]}, index=["a,b", "é"]), None)
    assert capsys.readouterr().out == 'node,mean\n"a,b",0.1\né,\n'


def test_a_formula_stays_text_in_a_workbook(tmp_path):
    write_table(pd.DataFrame({"=A1": [10**16 + 1]}, index=["=1+1"]), tmp_path / "a.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert [cell.value for cell in cells] == ["node", "=A1", "=1+1", str(10**16 + 1)]
    assert {cell.data_type for cell in cells} == {"s"}


def test_words_that_look_like_gaps(file):
    table = read_table(file("id,harm,land,tree\nNA,None,NA,oak\nZA,Mild,EU,NA\nUS,None,,elm\n"))
    assert table.index.tolist() == ["NA", "ZA", "US"]
    assert table["harm"].tolist() == ["None", "Mild", "None"]
    assert table["land"].isna().tolist() == [False, False, True]
    assert table["tree"].isna().tolist() == [False, True, False]
    assert len(table.attrs["notes"]) == 2


def test_a_stray_word_keeps_its_column_text_however_late(file):
    table = read_table(file("id,y\n" + "a,01\n" * 300_000 + "b,high\n"))
    assert set(table["y"]) == {"01", "high"}


def test_the_id_column(file):
    path = file("y,Code\n1.5,007\n")
    assert read_table(path, "code").index.tolist() == ["007"]
    assert read_table(file(",y,z\n0,1.5,2\n1,2.5,3\n")).to_dict() == {
        "y": {0: 1.5, 1: 2.5},
        "z": {0: 2, 1: 3},
    }


def test_finding_columns(file):
    table = read_table(file("node,Speed,x,X,y,y\na,1,2,3,4,5\n"))
    assert [find_column(table, name, "t.csv") for name in ("speed", "X")] == ["Speed", "X"]
    for name, cause in ("sped", "Did you mean 'Speed'"), ("y", "More than one"), ("node", "ids"):
        with pytest.raises(gf.InputError, match=rf"t\.csv: .*{cause}"):
            find_column(table, name, "t.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("node,y\n", "no rows"),
        ("node,y\na,1\n,2\n", "Line 3 lacks an id"),
        ("node,y\na,1,5\n", "Line 2 has more fields"),
        ("node;y\na;1.200\nb;950\n", "'1.200' may have a decimal mark or a thousands separator"),
        (",tract,y\n0,17,1\n1,12,2\n", "--id"),
    ],
)
def test_bad_tables(file, text, cause):
    with pytest.raises(gf.InputError, match=cause):
        read_table(file(text))


def test_a_failed_write_leaves_the_old_file(file):
    path = file("old")

    def fail():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [other.read_text() for other in path.parent.iterdir()] == ["old"]


def test_unwritable_places(tmp_path):
    for path in tmp_path, tmp_path / "absent" / "a.csv":
        with pytest.raises(gf.InputError, match="Cannot write"):
            check_writable(path)
    with pytest.raises(gf.InputError, match=r"\.csv"):
        write_table(CLEAN, tmp_path / "a.doc")
    check_writable(tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 6", "(2.5)", "2.5-"])
def test_a_word_among_measurements_does_not_turn_them_into_classes(file, cell):
    table = read_table(file(f"node,y,z\na,1.5,1\nb,{cell},2\nc,3,3\n"))
    assert find_column(table, "z", "nodes.csv") == "z"
    with pytest.raises(gf.InputError, match=f"node 'b' has '{re.escape(cell)}'"):
        find_column(table, "y", "nodes.csv")


def test_an_error_in_a_workbook_is_not_a_gap(tmp_path):
    book = openpyxl.Workbook()
    for row in [], ["node", "y", "z"], ["a", 1.5, "#N/A"], ["b", "#DIV/0!", 2], ["c", 2.5, 3]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx")
    assert table["z"].isna().tolist() == [True, False, False]
    with pytest.raises(gf.InputError, match="node 'b' has '#DIV/0!'"):
        find_column(table, "y", "a.xlsx")


def test_mixed_notations_do_not_turn_measurements_into_classes(file):
    with pytest.raises(gf.InputError, match="mixed notations"):
        find_column(read_table(file("node;y\na;1.5\nb;2,5\n")), "y", "nodes.csv")


@pytest.mark.parametrize("form", ["${}", "{}%", "{} km/h", "{} €"])
def test_units_do_not_turn_measurements_into_classes(file, form):
    def table(numbers):
        return read_table(file("node;y\n" + "".join(f"a;{form.format(x)}\n" for x in numbers)))

    with pytest.raises(gf.InputError, match="numbers with a unit"):
        find_column(table(["1.5", "-2", "1,200"]), "y", "nodes.csv")
    assert find_column(table([5, 10, 20] * 2), "y", "nodes.csv") == "y"


def test_a_no_break_space_in_an_id_is_a_space(file):
    table = read_table(file("node,y\nSt\u00a0Ives,1\nSt Ives,2\n"))
    assert table.index.tolist() == ["St Ives"] * 2


def test_class_codes_may_stand_beside_a_word(file):
    table = read_table(file("node,rooms\na,1\nb,2\nc,3+\n"))
    assert table[find_column(table, "rooms", "nodes.csv")].tolist() == ["1", "2", "3+"]
    assert "since it has '3+' among numbers" in table.attrs["notes"][0]


def test_a_gap_in_the_first_column_points_to_the_id_option(file):
    with pytest.raises(gf.InputError, match=r"Line 3 lacks an id.*not in 'y'.*--id"):
        read_table(file("y,node\n1.5,a\n,b\n"))


def test_quoted_decimal_commas_make_a_point_a_thousands_separator(file):
    table = read_table(file('node,y,count\na,"61,5",1.200\nb,2,7\n'))
    assert table.to_dict("list") == {"y": [61.5, 2], "count": [1200, 7]}


def test_a_cover_sheet_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Read me": ["Exported today"]}).to_excel(
            book, sheet_name="Cover", index=False
        )
        pd.DataFrame({"y": [1.5]}, index=["a"]).to_excel(book, sheet_name="Data")
    table = read_table(tmp_path / "a.xlsx")
    assert table.to_dict() == {"y": {"a": 1.5}}
    assert table.attrs["notes"] == ("Read the sheet 'Data', of 2 in the workbook.",)
