//! Where each node belongs: the declaration that leads to it or needs it, and that one's script.

use super::{Kind, Role, Wiring};

/// By node number. Of several that would do, it has the first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Home {
    pub entry: Option<usize>,
    pub script: Option<usize>,
}

pub(crate) fn homes(wiring: &Wiring<'_>) -> Vec<Home> {
    let nodes = &wiring.nodes;
    let is_start = |node: usize| nodes[node].kind.is_some_and(Kind::is_declaration) || nodes[node].is("on_trigger");
    let mut homes = vec![Home::default(); nodes.len()];
    for entry in (0..nodes.len()).filter(|&node| is_start(node)) {
        let owners = std::iter::successors(Some(entry), |&node| wiring.owner_of(node));
        let script = owners.take(3).find(|&owner| nodes[owner].is("script"));
        let mut pending = vec![entry];
        while let Some(node) = pending.pop() {
            if homes[node].entry.is_some() || node != entry && is_start(node) {
                continue;
            }
            homes[node] = Home { entry: Some(entry), script };
            let sources = nodes[node].inputs.iter().map(|link| link.far.node).chain(wiring.referred(node, "of"));
            pending.extend(sources.filter(|&source| nodes[source].role() == Some(Role::Data)));
            pending.extend(nodes[node].exits.iter().map(|link| link.far.node).chain(wiring.portal_exit(node)));
        }
    }
    homes
}
