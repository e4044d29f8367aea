//! Point lists as people save them.

use crate::support::{Folder, Rows};

const TRACK: &str = "track a.png b.png --points p.csv";

#[test]
fn every_common_form_gives_the_clean_result() {
    let folder = Folder::new();
    let clean = "x,y\n40.5,40\n80,60.25\n";
    folder.write("p.csv", clean);
    let expected = folder.run(TRACK);
    assert_eq!(expected.matches("tracked").count(), 2);
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms = [
        "\u{feff}x,y\r\n40.5,40\r\n80,60.25",
        "x,y\r40.5,40\r80,60.25\r",
        "\nx,y\n\n40.5,40\n  \n,\n80,60.25\n\n",
        " X , Y \n 40.5 , 40 \n 80 , 60.25 \n",
        "40.5,40\n80,60.25\n",
        "\u{feff}40.5, 40\n80, 60.25\n",
        "4.05e+01 4.0e+01\n  80   60.25\n",
        "40.5,40,0.25\n80,60.25,0.125\n",
        "id,name,y,x\n0,\"a, b\",40,40.5\n1,,60.25,80\n",
        "id,x,y\n0.0,40.5,40\n1.0e+00,80,60.25\nTotal,120.5,100.25\n",
        "name,x,y\na,40.5,40\nb,80,60.25\nMean,60.25,50.125\nGrand total:,120.5,100.25\n",
        "x,y,note\n40.5,40,mean\n80,60.25,\n120.5,100.25,SUM\n",
        ",x,y\n0,40.5,40\n1,80,60.25\n",
        "x\ty\n40.5\t40\n80\t60.25\n",
        "sep=;\nx;y\n40,5;40\n80;60,25\n",
        "40,5;40\n80;60,25\n",
        "\"x\",\"y\"\n\"40,5\",\"40\"\n\"80\",\"60,25\"\n",
        "```csv\nid,x,y\n-,px,[pixels]\n0,40.5,40\n1,80,60.25\n```\n",
        "# y x\n40 40.5\n# the other one\n60.25 80\n",
        "Points of interest\nx (px),y (px)\n40.5,40,\nx (px),y (px)\n80,60.25,\n",
    ];
    let latin1 = b"x,y,caf\xE9\n40.5,40,\xE9\n80,60.25,\n".to_vec();
    for form in forms.map(Vec::from).into_iter().chain([utf16, latin1]) {
        folder.write("p.csv", &form);
        assert_eq!(
            folder.run(TRACK),
            expected,
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn a_doubtful_list_is_refused_with_its_line_and_cause() {
    let folder = Folder::new();
    for (list, message) in [
        (
            "x,y\r\n1,2\r\n\r\n3,four\r\n",
            "line 4: y is \"four\", which is not a number",
        ),
        ("x,y\n1,2\n3\n", "line 3: y is missing"),
        ("x,y\n#N/A,2\n", "line 2: x is \"#N/A\""),
        (
            "x,y\n40,5,60,5\n",
            "line 2 has 4 values, but the table has 2 columns; if the numbers",
        ),
        ("40,5,60,5\n", "line 1 has 4 values, and without a header"),
        (
            "0,40,60\n1,50,70\n",
            "line 1 has 3 values, and without a header",
        ),
        (
            "x;y\n1,234;5\n",
            "line 2: x is \"1,234\", which has a comma that may mark",
        ),
        (
            "row,col\n1,2\n",
            "line 1: \"row,col\" is not a header with the columns x, y",
        ),
        ("x,y,X\n1,2,3\n", "two columns are named x"),
        (
            "x,y,note\n1,2,\"open\n3,4,\n",
            "line 2: a quotation mark is never closed",
        ),
        (
            "id,x,y\n7,1,2\n7,3,4\n",
            "line 3: id is \"7\", which an earlier point has too",
        ),
        ("id,x,y\n7,1,2\n,3,4\n", "line 3: id is missing"),
        ("", "it is empty"),
        (&"9".repeat(100_000), "a line is longer than"),
        (
            &"1,2\n".repeat(1_000_001),
            "line 1000001: there are more than 1000000 points",
        ),
    ] {
        folder.write("p.csv", list);
        folder.refuses(TRACK, message);
    }
}

#[test]
fn ids_are_kept_as_they_were_written() {
    let folder = Folder::new();
    folder.write(
        "p.csv",
        "y,x,ID\n40,40,42\n50,50,A'\n60,60,007\n70,70,=1+1\n80,80,-3\n",
    );
    let ids = ["42", "A'", "007", "'=1+1", "-3"];
    let tracks = folder.run(TRACK);
    assert_eq!(Rows::parse(&tracks).text("id"), ids);
    let in_video = folder.rows("track clip.y4m --points p.csv --top-up --max 6");
    assert_eq!(in_video.text("id")[..6], [&ids[..], &["43"]].concat());
    folder.write("p.csv", tracks);
    assert_eq!(folder.rows(TRACK).text("id"), ids);
}

#[test]
fn guesses_pair_by_id_where_they_have_ids() {
    let folder = Folder::new();
    // With no iterations, a point ends where it was guessed to be, or else where it started.
    let job = format!("{TRACK} --guesses g.csv --iterations 0");
    let with_ids = "id,x,y\n7,40,40\n42,80,60\n";
    for (points, guesses, ends) in [
        (with_ids, "id,x,y\n42,82,60\n7,41,40\n", [41.0, 82.0]),
        (with_ids, "id,x,y\n5,9,9\n42,82,60\n", [40.0, 82.0]),
        (with_ids, "x,y\n41,40\n82,60\n", [41.0, 82.0]),
        ("40,40\n80,60\n", "id,x,y\n1,82,60\n0,41,40\n", [41.0, 82.0]),
    ] {
        folder.write("p.csv", points);
        folder.write("g.csv", guesses);
        assert_eq!(folder.rows(&job).column("x"), ends, "{guesses}");
    }
    for (points, guesses, message) in [
        (with_ids, "x,y\n41,40\n", "1 row for 2 points"),
        (
            with_ids,
            "id,x,y\n0,41,40\n1,82,60\n",
            "the id 0, which no point has",
        ),
        (
            "40,40\n80,60\n",
            "id,x,y\n1,41,40\n2,82,60\n",
            "counts from 0",
        ),
    ] {
        folder.write("p.csv", points);
        folder.write("g.csv", guesses);
        folder.refuses(&job, message);
    }
}

#[test]
fn a_header_alone_is_a_list_of_no_points() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y,score\n");
    assert_eq!(folder.run(TRACK), "frame,id,x,y,status,error\n");
}
