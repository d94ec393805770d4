import datetime
import os
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from urbf_tutorial import URBFRegressor
from urbf_tutorial.data import _cells, read_table

ROWS = [["a", "y"], [0.5, 1200.5], [-3, 4]]


@pytest.fixture
def read(tmp_path):
    def read(content, target="y", name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, target, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            page = book.create_sheet(name)
            for row in rows:
                page.append(row)
        book.save(tmp_path / "book.XLSX")
        return tmp_path / "book.XLSX"

    return workbook


def assert_clean(x, y):
    pd.testing.assert_frame_equal(x, pd.DataFrame({"a": [0.5, -3.0]}), check_index_type=True)
    pd.testing.assert_series_equal(y, pd.Series([1200.5, 4.0], name="y"), check_index_type=True)


@pytest.mark.parametrize(
    "text",
    [
        "a,y\n0.5,1200.5\n-3,4",
        "y,a\n1200.5,.5\n4.,-3e0\n",
        "a\ty\r\n0.5\t1200.5\r\n-3\t4\r\n",
        "a,y\r0.5,1200.5\r-3,4\r",
        "\ufeffa;y\n0,5;1200,5\n-3;4\n",
        "sep=;\na;y\n0,5;1.200,5\n-3;4\n",
        "a;y\xa0\n0,5;1\u202f200,5\n−3;\xa04\n",
        '"a", "y"\n"0.5", "1,200.5"\n-3, +4\n',
        'a,y\n"0,5","1200,5"\n-3,4\n',
        "\n \n,\na,y\n\n0.5,1200.5\n,\n-3,4\n" + "\n" * 500,
        ",a,,y,\n,0.5,,1200.5,\n,-3,,4\n",
        ",a,y\n0,0.5,1200.5\n1,-3,4\n",
        '# logger 7, "north mast\n# position,48.1,11.6\n' * 80 + "a,y\n0.5,1200.5\n-3,4\n",
        "# y\n# a,y\na,y\n0.5,1200.5\n# battery changed\n-3,4\n",
        "# a y\n5.000e-01   1.2005e+03\n-3 4\n",
        "# a,y\n0.5,1200.5\n-3,4\n",
        "y\na,y\n0.5,1200.5\n-3,4\n",
        "Results, y\n\na,y\n0.5,1200.5\n-3,4\n",
        "Results, y, and more\na;y\n0,5;1200,5\n-3;4\n",
        "Results, y, and more\na,y\n0.5,1200.5\n-3,4\n",
        '"Trial;\nday 2"\nYear,2024\na,y\n0.5,1200.5\n-3,4\n',
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_saved_forms_give_the_clean_table(read, text):
    assert_clean(*read(text, " Y "))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty file"),
        (",,\n\n", "empty file"),
        ("a,y\n", "rows under the header on line 1"),
        ("y\n1\n", "at least one input"),
        ("Title\na,b\n1,2\n", r"named 'y', got \['a', 'b'\] on line 2"),
        ("1,2\n3,4\n", "add a header"),
        ("a,y,Y\n1,2,3\n", r"got \['y', 'Y'\]; rename"),
        ("a,a,y\n1,2,3\n", "its own name"),
        ("1,2\na,y\n3,4\n", "numbers on line 1"),
        ("a,,y\n0,1,2\n", "column 2, which has '1' on line 2"),
        ("a,y\n1,2,3\n4,5,6\n", "column 3, which has '3' on line 2"),
        ("a,y\n1,2\n3\n", "2 cells on line 3"),
        ("a,y\n1,2\nSource: us\n", "line 3.*note"),
        ('a,y\n1,2\n"3,4\n5,6\n', "quotes.*line 3"),
        ('# c\n"A\nB"\n\na,y\n1,2\n\nlow,4\n', "line 8 in column 'a'.*missing="),
        ("a,y\n1,NA\n", "values in column 'y', got only gaps"),
        ("a,y\n1,red\n", "line 2 in column 'y', got 'red'"),
        ("a,y\n5%,1\n5%,2\n", "line 2 in column 'a', got '5%'"),
        ("a,y\nmm,kg\n1,2\n", "line 2.*'kg'.*units"),
        ("a,y\n01/02/2024,1\n", "line 2.*'01/02/2024'.*dayfirst"),
        ("a,y\n13/02/2024,1\n02/13/2024,2\n", "date like the others on line 3"),
        ("a,y\n2024-02-03,1\n2024-02-30,2\n", "date like the others on line 3"),
        ("a,y\n2024-02-03,1\ntoday,2\n", "line 3.*'today'"),
        ("a,y\n1,2\na,y\n3,4\n", "line 3.*header"),
        ("a,y\n1,2\nTotal,3\n", "line 3.*'Total'"),
        ("a;y\n1,234;2\n", "line 2.*'1,234'.*thousands or decimals"),
        ("a\ty\n1.234\t2\n", "thousands or decimals"),
        ('a,y\n0.5,"1,234"\n', "thousands or decimals"),
        ("a;y\n0,5;2.5\n", "'2.5'.*one throughout"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    "cell",
    ["5%", "$5", "inf", "1e999", "1_0", "1 2", "1-2", "TRUE", "2024-01-02", "1.2.2024", "12:30"],
)
def test_only_finite_numbers_are_read(read, cell):
    with pytest.raises(ValueError, match="line 3 in column 'a'") as error:
        read(f"a,y\n1,2\n{cell},4\n")
    assert repr(cell) in str(error.value)


def test_decimal_mark(read):
    assert read("a;y\n1;1,234\n", decimal=",")[1][0] == 1.234
    assert read("a;y\n1;1,234\n", decimal=".")[1][0] == 1234
    assert read("a;y\n0,5;1,234\n")[1][0] == 1.234
    assert read("a,y\n1,1.234\n")[1][0] == 1.234


def test_names_are_kept_as_written(read):
    x, y = read('NA,2024,"b,\nc", Cafe\u0301 \n1,2,3,4\n', "CAFÉ", name="TABLE.TXT")
    assert ([*x], y.name) == (["NA", "2024", "b,\nc"], "Cafe\u0301")


def test_columns_chooses_inputs(read):
    text = ",name,a,b,y\n0,Ann,1,2,3\n"
    assert [*read(text, columns=["B", "a"])[0]] == ["b", "a"]
    for more, columns, message in [
        ("", ["c"], "named 'c'"),
        ("", ["a", "y"], "its own name"),
        ("1,Bo,1,5,2,3\n", ["a"], "stray separator"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(text + more, columns=columns)


def test_text_is_a_category_and_gaps_stay_gaps(read):
    text = "site;a;y\nnorth;1,5;3\nnone;;4\nNA;-;5\nnorth;-200,0;6\neast;2;\nnorth;x;-200\n"
    with pytest.warns(UserWarning, match="2 of 6 rows with no target, from line 6") as caught:
        x, y = read(text, missing=-200)
    site = pd.Categorical(["north", "none", None, "north"])
    pd.testing.assert_frame_equal(x, pd.DataFrame({"site": site, "a": [1.5, None, None, None]}))
    assert (y.tolist(), len(caught)) == ([3, 4, 5, 6], 1)


def test_two_spellings_of_a_category_are_named(read):
    with pytest.warns(UserWarning, match="'North', 'north'"):
        read("site,y\nnorth,1\nNorth,2\nnorth,4\n")


def test_identifiers_and_empty_columns_are_left_out_unless_asked_for(read):
    text = "ID,name,void,day,y\n7,Ann,,1,2\n8,Bo,,2,4\n9,Cy,,3,9\n"
    with pytest.warns(UserWarning) as caught:
        assert [*read(text)[0]] == ["day"]
    assert [str(warning.message).split("'")[1] for warning in caught] == ["ID", "name", "void"]
    x, _ = read(text, columns=["id", "name"], categories=["id"])
    assert x.ID.cat.categories.tolist() == ["7", "8", "9"]
    assert x.name.tolist() == ["Ann", "Bo", "Cy"]


@pytest.mark.parametrize(
    ("cells", "dayfirst"),
    [
        (["2024-03-01", "2024-03-09T01:00+01:00"], None),
        (["2024/03/01", "2024/3/9"], True),
        (["01.03.2024", "9.3.2024"], None),
        (["01/03/2024", "09/03/24 00:00"], True),
        (["3/1/2024", "3/9/2024"], False),
        (["1 Mar 2024", '"March 9, 2024"'], None),
    ],
)
def test_dates(read, workbook, cells, dayfirst):
    expected = [pd.Timestamp(2024, 3, 1), pd.Timestamp(2024, 3, 9), pd.NaT]
    assert read("d,y\n{},1\n{},2\n,4\n".format(*cells), dayfirst=dayfirst)[0].d.tolist() == expected
    path = workbook(data=[["d", "y"], [expected[0], 1], [expected[1].date(), 2], [None, 4]])
    assert read_table(path, "y")[0].d.tolist() == expected


def test_a_word_in_another_column_refuses_nothing_and_a_true_total_is_left_out(read):
    text = "a,remark,y\n1,mean,2\n3,,4\n4,Total,{}\n"
    with pytest.warns(UserWarning, match="line 2 has a word such as"):
        assert len(read(text.format(7), columns=["a"])[1]) == 3
    with pytest.warns(UserWarning, match="line 4 sums up the others"):
        assert len(read(text.format(6), columns=["a"])[1]) == 2


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_regressor_takes_what_is_read(read):
    lines = [
        f"{n},S{n},{'ab'[n % 2]},2024-01-{n + 1:02},{n % 5 or ''},{n + 9 * (n % 2)}"
        for n in range(30)
    ]
    x, y = read("\n".join(["# a logger", ",sample,site,day,depth,y", *lines]))
    assert [*x] == ["site", "day", "depth"]
    assert URBFRegressor(0, steps=100, overlaps=[2]).fit(x, y).score(x, y) > 0.9


def test_an_unlabelled_total_is_kept_with_a_warning(read):
    with pytest.warns(UserWarning, match="line 6 is the sum"):
        assert len(read("a,y\n1,2\n3,4\n5,6\n7,8\n16,20\n")[1]) == 5


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(read, encoding):
    content = "é,y\n1,2\n".encode(encoding)
    with pytest.raises(ValueError, match=r"CSV UTF-8.*encoding="):
        read(content)
    assert [*read(content, encoding=encoding)[0]] == ["é"]


def test_paths(read, tmp_path, monkeypatch, mirror):
    read("a,y\n0.5,1200.5\n-3,4")
    for variable in ["HOME", "USERPROFILE"]:
        monkeypatch.setenv(variable, str(tmp_path))
    assert_clean(*read_table("~/table.csv", "y"))
    url = f"{os.environ['URBF_PMLB_URL']}/table.csv"
    for path, message in [(tmp_path, "folder"), (tmp_path / "no.csv", "nothing"), (url, "URL")]:
        with pytest.raises(FileNotFoundError, match=message):
            read_table(path, "y")
    assert not mirror.paths
    for name in ["old.xls", "renamed.xlsx"]:
        with pytest.raises(ValueError, match="save it"):
            read("a,y\n1,2\n", name=name)


def test_workbooks(workbook):
    untidy = [["Trial"], [], [None, " a", "y"], [None, 0.5, "1200,5"], [], [None, "-3", 4]]
    assert_clean(*read_table(workbook(notes=[["Read me"]], data=untidy), "Y"))
    assert read_table(workbook(data=[*ROWS, [0, 0]]), "y")[1].tolist() == [1200.5, 4, 0]
    path = workbook(one=[["a", "y"], [1, 1.234]], two=ROWS)
    assert_clean(*read_table(path, "y", sheet="two"))
    assert read_table(path, "y", sheet="one", decimal=",")[1][0] == 1.234
    with pytest.raises(ValueError, match=r"\['one', 'two'\] with sheet="):
        read_table(path, "y")
    with pytest.raises(ValueError, match="unknown sheet"):
        read_table(path, "y", sheet="three")


@pytest.mark.parametrize(
    "cell", [True, datetime.datetime(2024, 1, 2), datetime.time(12), "#DIV/0!", "=1+1"]
)
def test_workbook_cells_that_are_not_numbers(workbook, cell):
    with pytest.raises(ValueError, match="line 4 in column 'a'") as error:
        read_table(workbook(data=[["a", "y"], [1, 1], [], [cell, 2]]), "y")
    assert repr(str(cell)) in str(error.value)


def test_formulas_give_their_saved_values(workbook, tmp_path):
    path = workbook(data=[*ROWS[:2], [-3, "=2+2"]])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>4</v>", old.read(name)))
    assert_clean(*read_table(tmp_path / "saved.xlsx", "y"))


def test_limits(read, workbook, monkeypatch):
    with pytest.raises(ValueError, match="10,000,000 cells"):
        read_table(workbook(data=[*ROWS, *[[]] * 1000, {"XFD": 1}]), "y")
    with pytest.raises(ValueError, match="20,000 columns"):
        read("a,y\n" + "," * 20_000)
    monkeypatch.setattr(_cells, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(ValueError, match="100 bytes in the unpacked"):
        read_table(workbook(data=ROWS), "y")
    monkeypatch.setattr(_cells, "MAX_BYTES", 5)
    with pytest.raises(ValueError, match="5 bytes, got 8"):
        read("a,y\n1,2\n")


@given(
    rows=st.lists(st.tuples(*[st.floats(-1e300, 1e300)] * 2), max_size=3),
    style=st.sampled_from([",.", ";,", ";.", "\t.", "\t,"]),
    title=st.sampled_from([[], ["\ufeffTrial; y, 2", ""]]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_round_trip_is_exact(tmp_path_factory, rows, style, title, newline):
    rows, (separator, mark) = [*rows, (0.5, 0.25)], style
    lines = [f"{a}{separator}{y}".replace(".", mark) for a, y in [("a", "y"), *rows]]
    path = tmp_path_factory.mktemp("round") / "table.csv"
    path.write_bytes(newline.join(title + lines).encode())
    x, y = read_table(path, "y")
    assert list(zip(x["a"], y, strict=True)) == rows
