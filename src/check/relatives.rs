//! `relative(object, base, target)`, and whether the objects that it is known to be used on have that child.

use super::{Checker, Element, is_poisoned, poison};
use crate::assets::Assets;
use crate::assets::paths::{below, join};
use crate::graph::DataId;
use crate::ir::{Expr, Op, Type};
use crate::limits::with_stack;
use crate::source::Origin;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// An object, as far as it is known in one script.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Own,
    /// By member index.
    Param(u32),
    /// By the number of its address.
    Known(u32),
}

/// An object, the way down to the child that it must have, and who wants that.
type Need = (Subject, Rc<str>, Origin);

/// A placement or a `spawn`, with those of its objects that are known.
struct Start {
    script: u32,
    objects: Vec<(Subject, u32)>,
    origin: Origin,
}

#[derive(Default)]
pub(super) struct Relatives {
    /// By the script that they are written in, if any.
    needs: HashMap<Option<u32>, BTreeSet<Need>>,
    starts: Vec<Start>,
}

impl Checker<'_> {
    pub(super) fn relative(&mut self, inputs: &[DataId], origin: Origin) -> Expr {
        let [object, base, target] = [0, 1, 2].map(|input| self.value_of(inputs[input], Some(Type::OBJECT)));
        let [Some(from), Some(to)] = [&base, &target].map(|sample| self.sample(sample)) else { return poison(origin) };
        let Some(way) = below(&from, &to) else {
            let error = self.report.error("not_below", target.origin, format!("`{to}` is not below `{from}`"));
            error
                .note(base.origin, "this is the base")
                .help("the base is a sample of the prefab, and the target is a part of that sample");
            return poison(origin);
        };
        if let Some(subject) = subject(&object) {
            self.relatives.needs.entry(self.body.script).or_default().insert((subject, way.into(), origin));
        }
        Expr::new(Op::Child, vec![object, self.text_constant(way, target.origin)], Type::OBJECT, origin)
    }

    /// `on` is the number of an address. `params` has each member index, with its value.
    pub(super) fn note_start(&mut self, script: u32, on: Option<u32>, params: (&[u32], &[Expr]), origin: Origin) {
        let given = params
            .0
            .iter()
            .zip(params.1)
            .filter_map(|(&member, value)| Some((Subject::Param(member), Self::referred(value)?)));
        let objects: Vec<(Subject, u32)> = on.map(|on| (Subject::Own, on)).into_iter().chain(given).collect();
        if self.assets.is_some() && !objects.is_empty() {
            self.relatives.starts.push(Start { script, objects, origin });
        }
    }

    pub(super) fn check_relatives(&mut self) {
        let Some(assets) = self.all_assets().filter(|_| !self.relatives.needs.is_empty()) else { return };
        let (mut flattened, mut wanted) = (HashMap::new(), BTreeMap::<(Origin, Rc<str>), Vec<(u32, Origin)>>::new());
        for script in (0..self.scripts.len() as u32).map(Some).chain([None]) {
            for (subject, way, origin) in self.needs_of(script, &mut flattened).iter() {
                if let Subject::Known(object) = subject {
                    wanted.entry((*origin, way.clone())).or_default().push((*object, *origin));
                }
            }
        }
        for start in &self.relatives.starts {
            for (subject, way, origin) in flattened[&Some(start.script)].iter() {
                let objects =
                    start.objects.iter().filter(|(own, _)| own == subject).map(|&(_, object)| (object, start.origin));
                wanted.entry((*origin, way.clone())).or_default().extend(objects);
            }
        }
        for ((origin, way), mut objects) in wanted {
            objects.sort_unstable_by_key(|&(object, origin)| (origin, object));
            let lacking = self.lacking(assets, &way, objects);
            self.answer(lacking, origin).into_iter().for_each(|lacking| self.report_lack(&way, &lacking, origin));
        }
    }

    /// Each once. One that no scene has is a test's own.
    fn lacking(
        &self,
        assets: &Assets,
        way: &str,
        objects: Vec<(u32, Origin)>,
    ) -> Result<Vec<(String, Origin)>, String> {
        let (mut lacking, mut seen) = (Vec::new(), BTreeSet::new());
        for (object, origin) in objects.into_iter().filter(|&(object, _)| seen.insert(object)) {
            let path = &self.out.paths[object as usize - 1].path;
            if !assets.has_object(&join(path, way))? && assets.has_object(path)? {
                lacking.push((path.clone(), origin));
            }
        }
        Ok(lacking)
    }

    fn report_lack(&mut self, way: &str, lacking: &[(String, Origin)], origin: Origin) {
        let Some((path, start)) = lacking.first() else { return };
        let others = if lacking.len() > 1 {
            format!(", nor have {} more objects that this is used on", lacking.len() - 1)
        } else {
            String::new()
        };
        let error = self.report.error("missing_child", origin, format!("`{path}` has no `{way}` below it{others}"));
        error.help(format!(
            "add `{}` to the scene, or use `child`, which gives `none` for what is not there",
            join(path, way)
        ));
        if *start != origin {
            error.note(*start, format!("the script is given `{path}` here"));
        }
    }

    /// Its own and its embeds'.
    fn needs_of(
        &self,
        script: Option<u32>,
        known: &mut HashMap<Option<u32>, Rc<BTreeSet<Need>>>,
    ) -> Rc<BTreeSet<Need>> {
        if let Some(needs) = known.get(&script) {
            return needs.clone();
        }
        let mut needs = self.relatives.needs.get(&script).cloned().unwrap_or_default();
        for element in script.iter().flat_map(|&script| &self.out.scripts[script as usize].elements) {
            let Element::Embed { script: inner, params, .. } = element else { continue };
            let outside = |(inside, way, origin): &Need| {
                let given =
                    |member: u32| params.iter().find(|(own, _)| *own == member).and_then(|(_, value)| subject(value));
                Some((
                    if let Subject::Param(member) = inside { given(*member)? } else { *inside },
                    way.clone(),
                    *origin,
                ))
            };
            needs.extend(with_stack(|| self.needs_of(Some(*inner), known)).iter().filter_map(outside));
        }
        known.entry(script).or_insert(Rc::new(needs)).clone()
    }

    /// Its path; `None` after an error.
    fn sample(&mut self, value: &Expr) -> Option<String> {
        let path = Self::referred(value).map(|number| self.out.paths[number as usize - 1].path.clone());
        if path.is_none() && !is_poisoned(value) {
            let error = self.report.error(
                "not_constant",
                value.origin,
                "the base and target of `relative` must be `@` references",
            );
            error.help("as in `relative(self, @sample_door, @\"sample_door/handle\")`");
        }
        path
    }
}

fn subject(object: &Expr) -> Option<Subject> {
    match object.kind {
        Op::SelfObject => Some(Subject::Own),
        Op::Param(member) if member.part == 0 => Some(Subject::Param(member.index)),
        _ => Checker::referred(object).map(Subject::Known),
    }
}
