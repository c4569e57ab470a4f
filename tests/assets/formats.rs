//! Reading glTF, GLB and manifests.

use crate::common::dice::Dice;
use crate::project::{Project, glb, gltf, utf16};
use serde_json::json;

const POT: &str =
    "script Pot { param armour = 0; param word: string<16> = \"\"; on Start { print(\"{self} {armour} {word}\") } }";

#[test]
fn nodes_get_paths_whatever_their_names() {
    let mut scene = json!({"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_draco_mesh_compression"],
        "animations": [{"name": "spin"}, {}, {"name": "spin"}], "materials": [{"name": "oak", "extras": {"guid": "m"}}]});
    scene["nodes"] = json!([
        {"name": "lid", "mesh": 0}, {"name": "hall", "children": [2, 3, 4, 5, 6, 7], "extras": {"GUID": 123456789012345678_u64}},
        {"name": "pot", "children": [0]}, {"extras": "another tool's"}, {"name": "pot", "extras": {"guid": "b", "kind": "Prop"}},
        {"name": "", "camera": 0}, {"name": "in/out", "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"name": "größe", "extras": {"script": "res://x.gd", "guid": "theirs", "cuewire": {"guid": "ours"}}},
    ]);
    let expected = [
        "hall object 123456789012345678",
        "hall/#1 object",
        "hall/#2 camera",
        "hall/größe object ours",
        "hall/in_out light",
        "hall/pot#1 object",
        "hall/pot#1/lid model",
        "hall/pot#2 prop b",
        "oak material m",
        "spin animation",
    ];
    for (name, bytes) in [("a.gltf", scene.to_string().into_bytes()), ("a.GLB", glb(&scene.to_string()))] {
        let project = Project::new(&[]);
        project.write(&format!("scenes/{name}"), bytes);
        assert_eq!(project.assets(), expected);
    }
}

#[test]
fn rows_with_one_path_keep_their_children_and_a_file_may_have_a_name() {
    let rows =
        "path,kind,name\npot,,\npot/lid,prop,lid\npot,,\npot/lid,,\npot/lid/a/b,,\nAssets/swing.anim,animation,swing\n";
    let project = Project::new(&[("scenes/a.csv", rows), ("scenes/~$a.csv", "Excel's lock")]);
    let objects = [
        "Assets/swing.anim animation",
        "pot#1 object",
        "pot#1/lid prop",
        "pot#2 object",
        "pot#2/lid object",
        "pot#2/lid/a/b object",
    ];
    assert_eq!(project.assets(), [&objects[..], &["swing animation"]].concat());
}

#[test]
fn a_derived_guid_follows_from_the_path_alone() {
    let project = Project::new(&[("scenes/a.csv", "path\nhall/gate\n")]);
    assert_eq!(
        project.prints(&["assets", "list"]),
        "hall/gate  object  41fe009f-fca9-8d58-bf5f-e6ea6afddab0  scenes/a.csv\n"
    );
}

#[test]
fn a_manifest_means_the_same_however_it_is_saved() {
    let plain =
        "path,guid,kind,name,scripts\nyard/pöt,7,prop,,\"Pot(armour: 2, word: \"\"a;b\"\")\"\n,,animation,spin,\n";
    let rows = json!([{"path": "yard/pöt", "guid": 7, "kind": "prop", "script": "Pot", "params": {"armour": 2, "word": "a;b"}},
        {"name": "spin", "kind": "animation", "path": null}]);
    let tabs = "Scripts\tKind\t Path \tGUID\tName\tnotes\n\"Pot(2, \"\"a;b\"\")\"\tProp\t yard/pöt\t7\t\tx\n\tanimation\t\t\tspin\t\n";
    let files = [
        ("csv", plain.into()),
        ("csv", format!("\u{FEFF}{}", plain.replace('\n', "\r\n")).into_bytes()),
        ("csv", plain.replace('\n', "\r").into()),
        ("csv", format!("sep=;\nMy level;;;;\n\n{};;;;\n", plain.replace(',', ";").replace("2;", "2,")).into()),
        ("csv", format!("{plain}{}", plain.lines().next().unwrap()).into()),
        ("tsv", utf16(tabs)),
        ("json", rows.to_string().into()),
        ("json", utf16(&format!("{:#}", json!({"cuewire_manifest": 1, "assets": rows})).replace('\n', "\r\n"))),
    ];
    for (extension, bytes) in files {
        let project = Project::new(&[("game.cw", POT)]);
        project.write(&format!("scenes/my level.{extension}"), &bytes);
        assert_eq!(project.assets(), ["yard/pöt prop 7", "spin animation"], "{}", String::from_utf8_lossy(&bytes));
        assert_eq!(project.prints(&["run"]), "yard/pöt 2 a;b\n");
    }
}

#[test]
fn a_bad_scene_is_refused_with_its_cause_and_place() {
    let nodes = |nodes: &str| format!("{{\"asset\": {{\"version\": \"2.0\"}}, \"nodes\": [\n{nodes}]}}").into_bytes();
    let (whole, long) = (glb(&gltf(json!([]))), "x".repeat(1025));
    let files: [(&str, Vec<u8>, &str); 27] = [
        ("gltf", nodes("{\"children\": [3]}"), "2 unreadable_file: this node's child 3 is not among the nodes"),
        (
            "gltf",
            nodes("{\"children\": [2]},\n{\"children\": [2]}, {}"),
            "3 unreadable_file: this node's child 2 has a parent",
        ),
        ("gltf", nodes("{\"children\": [1]}, {\"children\": [0]}"), "2 unreadable_file: this node is below itself"),
        ("gltf", nodes("{},\n{\"name\": [1]}"), "3 unreadable_file: expected a text for `name`"),
        ("gltf", nodes("{},\n{,}"), "3 unreadable_file: this is not JSON"),
        (
            "gltf",
            nodes(&format!("{{\"name\": \"{long}\", \"extras\": {{\"script\": \"Pot\"}}}}")),
            "limit of 1024 bytes",
        ),
        ("gltf", br#"{"asset": {"version": "1.0"}}"#.into(), "glTF version `1.0`"),
        ("gltf", whole.clone(), "its name must end in .glb"),
        ("glb", whole[..whole.len() - 1].into(), "it is cut short"),
        ("glb", b"version https://git-lfs.github.com/spec/v1\n".into(), "Git LFS pointer"),
        ("json", br#"{"objects": []}"#.into(), "this has no `assets`"),
        ("json", br#"{"cuewire_manifest": 2, "assets": []}"#.into(), "format version 2"),
        ("json", b"[\n{\"path\": \"a\", \"Path\": \"b\"}]".into(), "2 unreadable_file: `path` is given twice"),
        ("json", br#"[{"name": "gate"}]"#.into(), "`gate` needs a `path`"),
        (
            "json",
            br#"[{"path": "a", "script": "Pot", "params": {"x) ; Evil(y": 1}}]"#.into(),
            "no param or field can have",
        ),
        ("json", br#"[{"path": "a", "scripts": "Pot", "params": {}}]"#.into(), "`params` needs a `script`"),
        ("csv", b"a,b\n1,2\n".into(), "this has no header"),
        (
            "csv",
            b"path,scripts\r\na,\r\nb,Pot(1, \"x\")\r\n".into(),
            "3 unreadable_file: the header has 2 cells, but this row has 3",
        ),
        (
            "csv",
            b"path,guid\na,1.23457E+11\n".into(),
            "2 unreadable_file: the GUID `1.23457E+11` seems to have been saved as a number",
        ),
        ("csv", b"path,guid\na,1\nTotal,2\n".into(), "3 unreadable_file: `Total` seems to be a row of sums"),
        ("csv", b"path,notes\na,\"12 inch\nb,\n".into(), "2 unreadable_file: a quote in this row is never closed"),
        ("json", br#"[{"path": "a", "script": "Pot", "parms": {}}]"#.into(), "did you mean `params`?"),
        ("json", br#"[{"path": "a", "children": [{"path": "b"}]}]"#.into(), "a manifest is flat"),
        ("csv", b"path,guids\na,1\n".into(), "did you mean `guid`?"),
        ("csv", b"guid,path\n1,\"a\n2,b\"\n".into(), "2 unreadable_file: this path has a line end"),
        ("csv", b"path\na\np\xF6t\n".into(), "3 unreadable_file: this file is not UTF-8"),
        ("csv", b"path,guid\na,1\nb,1\n".into(), "3 unreadable_file: `b` has the same GUID as `a`"),
    ];
    for (extension, bytes, words) in files {
        let project = Project::new(&[("game.cw", POT)]);
        project.write(&format!("scenes/a.{extension}"), bytes);
        // The second time shows that the first left nothing behind.
        for errors in [project.errors(), project.errors()] {
            assert!(
                errors.len() == 1 && errors[0].starts_with("scenes/a.") && errors[0].contains(words),
                "{words}: {errors:?}"
            );
        }
    }
}

#[test]
fn no_damage_to_a_scene_makes_the_compiler_panic() {
    let extras = json!({"guid": "g", "scripts": ["Pot(armour: 1)", {"script": "Pot", "params": {"word": "é", "armour": [{"a": 1e3}]}}]});
    let scene = gltf(json!([{"name": "a", "children": [1]}, {"name": "b", "extras": extras}]));
    let table = "path;scripts\r\nä;\"Pot(word: \"\"x\"\")\"\r\nb;Pot\r\n";
    let (mut dice, mut refused) = (Dice(7), 0);
    for (name, whole) in
        [("scenes/a.gltf", scene.clone().into_bytes()), ("scenes/a.glb", glb(&scene)), ("scenes/a.csv", table.into())]
    {
        let project = Project::new(&[("game.cw", POT)]);
        for _ in 0..100 {
            let (mut bytes, [at, from]) = (whole.clone(), [(); 2].map(|()| dice.roll(whole.len())));
            bytes.splice(at..(at + dice.roll(3)).min(whole.len()), whole[from..].iter().copied().take(dice.roll(4)));
            project.write(name, bytes);
            let sources = project.sources();
            refused += usize::from(cuewire::compile(&sources).finish().is_err());
        }
    }
    assert!((100..300).contains(&refused), "{refused}");
}
