//! `cuewire assets uses`, `missing` and `fix`.

use crate::common::{copy_the_level, cuewire};
use crate::project::{Project, glb, gltf, paths, utf16};
use serde_json::{Value, json};
use std::fs;

#[test]
fn a_rename_in_the_example_level_is_reported_and_then_mended() {
    let project = Project::new(&[]);
    copy_the_level(project.0.path());
    assert_eq!(project.prints(&["assets", "missing"]), "");
    project.edit("level.gltf", "\"name\": \"cube\"", "\"name\": \"big cube\"");
    project.edit("level.gltf", "\"name\": \"lever\"", "\"name\": \"switch\"");
    let (errors, missing) = (project.errors(), project.cuewire(&["assets", "missing"]));
    assert!(errors.iter().all(|error| error.contains("moved_asset")), "{errors:?}");
    assert_eq!((missing.status, missing.stdout.lines().count()), (1, errors.len()));
    for file in ["cube.cwg", "doors.cw", "playtest.cw", "level.gltf"] {
        assert!(errors.iter().any(|error| error.starts_with(file)), "{file}");
    }
    assert_eq!(project.prints(&["assets", "fix", "--dry-run"]).lines().count(), errors.len());
    assert_eq!(project.errors(), errors);
    project.prints(&["assets", "fix"]);
    assert_eq!(
        project.prints(&["run"]),
        cuewire(&["run", "examples/level"]).stdout.replace("hall/cube", "hall/big cube")
    );
    project.prints(&["test"]);
}

const GRAPH: &str = r#"{
  "cuewire_graph": 1,
  "nodes": {
    "loose": {"type": "call", "name": "print", "values": {"x": {"object": "gate"}}}
  },
  "flow": [],
  "data": [],
  "layout": {}
}
"#;

#[test]
fn uses_names_each_line_node_and_placement() {
    let script = "script Key { param to: object }\nfn f() {\n  print(\"{@gate}\") // @gate\n  print(@\"hall/gate\"); print(@other)\n}\nfn broken( { @gate }";
    let project = Project::of(
        script,
        json!([{"path": "hall/gate", "guid": "g", "scripts": "Key(@other)"}, {"path": "other", "script": "Key", "params": {"to": "g"}}]),
    );
    project.write("nodes.cwg", GRAPH);
    let expected = [
        "./game.cw:3:11: print(\"{@gate}\") // @gate",
        "./game.cw:4:9: print(@\"hall/gate\"); print(@other)",
        "./game.cw:6:14: fn broken( { @gate }",
        "./nodes.cwg:4:14: node `loose` (call print), pin `x`: @gate",
        "scenes/level.json:2:3: Key(@other)  // on hall/gate",
        "scenes/level.json:7:3: Key(to: \"g\")  // on other",
    ];
    for asked in ["gate", "@\"hall/gate\"", "g"] {
        assert_eq!(Vec::from_iter(project.prints(&["assets", "uses", asked]).lines()), expected);
    }
    let ran = project.cuewire(&["assets", "uses", "gat"]);
    assert!(ran.status == 1 && ran.stderr.contains("did you mean `hall/gate`?"), "{ran:?}");
}

#[test]
fn fix_changes_nothing_but_the_references_whatever_the_file() {
    let script = |path: &str| {
        format!(
            "// é @gate\r\nscript Key {{\r\n  param to: object = ({path})\r\n  param word: name = \"gate\"\r\n  on Start {{ print(\"{{{path}}}\") }}\r\n}}"
        )
    };
    let table = |path: &str| format!("\u{FEFF}path;scripts;notes\r\na;{path};\"x;y\"\r\n\r\nb;Key;\"gate\"\r\n");
    let scene = |path: &str, reference: &str| {
        let scripts =
            json!([{"script": "Key", "params": {"to": path, "word": "gate"}}, format!("Key(\n{reference}, \"gate\")")]);
        glb(&gltf(json!([{"name": "c", "extras": {"scripts": scripts}}])))
    };
    let files = |path: &str, reference: &str, cell: &str| {
        let graph = GRAPH.replace("\"gate\"", &json!(path).to_string()).replace('\n', "\r\n");
        [
            ("game.cw", utf16(&script(reference))),
            ("nodes.cwg", graph.into()),
            ("scenes/a.csv", table(cell).into()),
            ("scenes/b.glb", scene(path, reference)),
        ]
    };
    let project = Project::new(&[("scenes/c.json", r#"[{"path": "gate", "guid": "1"}]"#)]);
    files("gate", "@gate", "Key(@gate)").iter().for_each(|(name, bytes)| project.write(name, bytes));
    project.prints(&["check"]);
    project.edit("scenes/c.json", "gate", r#"{old} \"tör\""#);
    assert_eq!(project.prints(&["assets", "fix"]).lines().count(), 6);
    for (name, bytes) in files("{old} \"tör\"", r#"@"{old} \"tör\"""#, r#""Key(@""{old} \""tör\"""")""#) {
        let fixed = fs::read(project.path(name)).unwrap();
        assert!(fixed == bytes, "{name}: {}", String::from_utf8_lossy(&fixed));
    }
}

/// What `fix` makes of some references after a scene has been each of these in turn.
fn fixed(references: &[&str], versions: &[Value]) -> Vec<String> {
    let script: String =
        references.iter().zip(0..).map(|(path, number)| format!("const C{number}: object = @\"{path}\"\n")).collect();
    let project = Project::new(&[("game.cw", &script)]);
    for nodes in versions {
        project.write("scenes/a.gltf", gltf(nodes.clone()));
        project.assets();
    }
    let said = project.cuewire(&["assets", "fix"]).stdout;
    assert_eq!(
        said.contains("a guess"),
        said.contains("->") && !versions[versions.len() - 1].to_string().contains("guid")
    );
    project.read("game.cw").lines().map(|line| line.split('@').nth(1).unwrap().replace('"', "")).collect()
}

#[test]
fn an_object_with_no_guid_is_followed_only_where_one_alone_is_like_it() {
    let node =
        |name: &str, x: i32, children: &[u32]| json!({"name": name, "translation": [x, 0, 0], "children": children});
    let hall = |names: [&str; 3]| {
        json!([node(names[0], 1, &[1, 2]), node(names[1], 2, &[]), node(names[2], 2, &[]), node("yard", 9, &[])])
    };
    let (all, before) = (["hall", "hall/a", "hall/b"], hall(["hall", "a", "b"]));
    assert_eq!(fixed(&all, &[before.clone(), hall(["foyer", "a", "b"])]), ["foyer", "foyer/a", "foyer/b"]);
    assert_eq!(
        fixed(&all, &[before.clone(), hall(["foyer", "c", "b"]), hall(["lobby", "d", "b"])]),
        ["lobby", "lobby/d", "lobby/b"]
    );
    assert_eq!(fixed(&all, &[before.clone(), hall(["hall", "c", "d"])]), all);
    let moved = json!([node("hall", 1, &[]), node("a", 2, &[]), node("c", 3, &[]), node("yard", 9, &[1, 2])]);
    assert_eq!(fixed(&all, &[before.clone(), moved]), ["hall", "yard/a", "hall/b"]);
    let with_guid = |name: &str| json!([{"name": name, "extras": {"guid": "1"}}]);
    assert_eq!(fixed(&["a"], &[json!([{"name": "a"}]), json!([{"name": "b"}]), with_guid("b"), with_guid("c")]), ["c"]);
}

#[test]
fn a_guid_is_followed_from_one_scene_to_another() {
    let project = Project::new(&[("game.cw", "const A: object = @gate"), ("scenes/a.csv", "path,guid\ngate,1\n")]);
    project.assets();
    project.write("scenes/a.csv", "path,guid\n");
    assert_eq!(project.errors(), ["game.cw:1 unknown_asset: there is no object `gate` any more"]);
    project.write("scenes/b.csv", "path,guid\ncastle/door,1\n");
    project.prints(&["assets", "fix"]);
    assert_eq!(project.read("game.cw"), "const A: object = @\"castle/door\"");
}

#[test]
fn a_reference_never_quietly_comes_to_mean_another_object() {
    for (references, before, after, fixed) in [
        ("@lever", "hall/lever,A", "hall/switch,A cellar/lever,C", r#"@"hall/switch""#),
        ("@lever", "hall/lever,", "hall/switch, cellar/lever,C", r#"@"hall/switch""#),
        ("@lever", "hall/lever,A", "hall/lever,A lever,C", r#"@"hall/lever""#),
        ("@a, @b", "a,A b,B", "b,A c,B", "@b, @c"),
        ("@a, @b", "a,A b,B", "b,A a,B", "@b, @a"),
        (r#"@"pot#2""#, "pot,A pot,B pot,C", "pot,B pot,C", r#"@"pot#1""#),
        ("@pot", "pot,A", "pot,B pot,A", r#"@"pot#2""#),
    ] {
        let script = |references: &str| format!("const ALL = [{references}]");
        let project = Project::new(&[("game.cw", &script(references))]);
        // The script comes before its objects.
        for rows in ["", before, after] {
            project.write("scenes/a.csv", format!("path,guid {rows}").replace(' ', "\n"));
            assert_eq!(project.errors().is_empty(), rows == before, "{references} in {rows}");
        }
        project.prints(&["assets", "fix"]);
        assert_eq!(project.read("game.cw"), script(fixed));
    }
}

#[test]
fn another_object_may_take_a_path_if_that_is_said_or_the_script_comes_with_it() {
    let (script, rows) = ("script Main { on Start { print(@gate) } }", "path,guid\ngate,1\n");
    for is_said in [true, false] {
        let project = Project::new(&[("game.cw", script), ("scenes/a.csv", rows)]);
        project.prints(&["check"]);
        project.write("scenes/a.csv", "path,guid\nold gate,1\ngate,2\n");
        if is_said {
            drop(project.prints(&["assets", "fix", "--keep"]))
        } else {
            project.write("game.cw", format!("{script}\n"))
        }
        assert_eq!(project.prints(&["run"]), "gate\n");
    }
}

#[test]
fn a_move_that_the_database_has_not_seen_can_be_told() {
    let project =
        Project::of("const A = [@hall, @\"hall/gate\", @hallway]", paths(&["foyer", "foyer/gate", "hallway"]));
    let ran = project.cuewire(&["assets", "fix"]);
    assert!(ran.status == 1 && ran.stderr.contains("--moved OLD NEW"), "{ran:?}");
    assert_eq!(project.cuewire(&["assets", "fix", "--moved", "hall", "nowhere"]).status, 2);
    project.prints(&["assets", "fix", "--moved", "hall", "foyer"]);
    assert_eq!(project.read("game.cw"), "const A = [@foyer, @\"foyer/gate\", @hallway]");
}
