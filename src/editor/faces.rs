//! What the page draws for each node: its shape, with the types that the checker found on its pins.

use super::program::Program;
use crate::compile::Analysis;
use crate::document::Document;
use crate::draw::{Declarations, Port, Shape, areas, shapes};
use crate::graph_file::GraphFile;
use crate::ir::Type;
use crate::nodes::Wiring;
use crate::source::Origin;
use serde_json::Value;
use std::collections::HashMap;

/// `origins` are for a graph that was converted from the text in that file.
pub(super) fn faces(program: &Program, file: usize, document: &Document, origins: &HashMap<String, Origin>) -> Value {
    let is_checked = program.sources.files[file].graph.as_ref().is_some_and(|graph| graph.document == *document);
    let shapes =
        if is_checked { program.shapes(file) } else { program.with(file, &document.to_text(), true).shapes(file) };
    let wiring = Wiring::new(document);
    let face = |(number, area): (usize, crate::draw::Area)| {
        let (mut face, node) = (serde_json::to_value(&shapes[number]).unwrap_or_default(), &wiring.nodes[number]);
        (face["id"], face["role"]) = (node.id.into(), node.role().map_or("unknown", |role| role.name()).into());
        face["title"] = shapes[number].heading.join(" ").into();
        (face["x"], face["y"]) = (area.x.into(), area.y.into());
        if let Some(&origin) = origins.get(node.id) {
            let (line, column) = program.sources.position(origin);
            (face["line"], face["column"]) = (line.into(), column.into());
        }
        face
    };
    areas(&wiring, &shapes).into_iter().enumerate().map(face).collect()
}

pub(super) fn typed_shapes(graph: &GraphFile, file: u32, analysis: &Analysis, declared: &Declarations) -> Vec<Shape> {
    let (wiring, findings) = (Wiring::new(&graph.document), &analysis.findings);
    let mut shapes = shapes(&wiring, declared);
    let named = |ty: Option<Type>| ty.filter(|&ty| ty != Type::UNKNOWN).map(|ty| analysis.types.name(ty));
    let at_pin =
        |node: usize, pin: &str| Some(graph.origin(file, node, pin)).filter(|origin| origin.end > origin.start + 1);
    let arriving = |node: usize, pin: &str| named(findings.arrivals.get(&at_pin(node, pin)?).copied());
    let taken = |node: usize, pin: &str| named(findings.values.get(&at_pin(node, pin)?).map(|&(ty, _)| ty));
    for (number, (node, shape)) in wiring.nodes.iter().zip(&mut shapes).enumerate() {
        let key = node.text("name").map(|name| (graph.origin(file, number, ""), name.to_owned()));
        let own = named(key.and_then(|key| findings.declared.get(&key).copied())).or(node.text("as").map(String::from));
        for port in shape.ports.iter_mut().filter(|port| !port.is_flow && port.exact_type().is_none()) {
            let readers = || node.outputs.iter().filter(|link| link.pin == port.pin).map(|link| link.far);
            port.found = match port.is_output {
                _ if port.pin == "value" && own.is_some() => own.clone(),
                false => taken(number, &port.pin).or_else(|| arriving(number, &port.pin)),
                true => readers()
                    .find_map(|reader| arriving(reader.node, reader.pin))
                    .or_else(|| taken(number, "value").filter(|_| port.pin == "value"))
                    .or_else(|| readers().find_map(|reader| taken(reader.node, reader.pin))),
            };
        }
    }
    // A `get` has the type of the output that it reads, whichever of the two is known.
    for (getter, node) in wiring.nodes.iter().enumerate().filter(|(_, node)| node.is("get")) {
        let Some(giver) = wiring.referred(getter, "of").filter(|&giver| !wiring.nodes[giver].is("embed")) else {
            continue;
        };
        let output = |shape: &Shape, pin: Option<&str>| {
            shape.ports.iter().position(|port| port.is_output && !port.is_flow && pin.is_none_or(|pin| pin == port.pin))
        };
        let Some((own, its)) = output(&shapes[getter], None).zip(output(&shapes[giver], node.text("name"))) else {
            continue;
        };
        let [own_port, its_port]: [&Port; 2] = [&shapes[getter].ports[own], &shapes[giver].ports[its]];
        let found = own_port.found.as_deref().or(its_port.exact_type()).map(String::from);
        shapes[giver].ports[its].found = shapes[giver].ports[its].found.take().or(found.clone());
        shapes[getter].ports[own].found = found;
    }
    shapes
}
