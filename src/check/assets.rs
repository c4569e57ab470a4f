//! Checking `@` references against the project's assets.

use super::{Checker, poison};
use crate::assets::{Asset, Assets, Lookup};
use crate::graph::Word;
use crate::ir::{Expr, Op, Type};
use crate::source::Origin;
use crate::syntax::written_reference;
use cuewire_runtime::Value;
use cuewire_runtime::internal::abi::{GUID_MARK, MAX_PATH_BYTES};
use cuewire_runtime::internal::manifest::Address;

const MAX_LISTED: usize = 5;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AssetUse {
    /// By its path as written.
    Object(String),
    /// By its kind, and the hash of its name.
    Named(String, u64),
}

impl<'g> Checker<'g> {
    pub(super) fn reference(&mut self, written: &str, origin: Origin) -> Expr {
        if written.len() > MAX_PATH_BYTES as usize || written.starts_with(GUID_MARK) {
            let message =
                format!("an object's path cannot be longer than {MAX_PATH_BYTES} bytes, or start with a zero byte");
            self.report.error("limit", origin, message);
            return poison(origin);
        }
        self.note(|findings| findings.assets.push((origin, AssetUse::Object(written.into()))));
        let address = self
            .assets
            .map_or_else(|| Some(Address::new(written, None)), |assets| self.address(assets, written, origin));
        let Some(address) = address else { return poison(origin) };
        let number = self.number_of(&address);
        self.constant_from(Type::OBJECT, &u64::from(number).to_le_bytes(), origin)
    }

    /// From 1.
    pub(super) fn number_of(&mut self, address: &Address) -> u32 {
        *self.path_numbers.entry(address.clone()).or_insert_with(|| {
            self.out.paths.push(address.clone());
            self.out.paths.len() as u32
        })
    }

    /// The number of the address that a value is, if it is an `@` reference.
    pub(super) fn referred(value: &Expr) -> Option<u32> {
        if let (Op::Image(bytes), Type::OBJECT) = (&value.kind, value.ty) {
            Some(i64::read(bytes) as u32)
        } else {
            None
        }
    }

    /// Those that can say what there is not, which a recording's cannot.
    pub(super) fn all_assets(&self) -> Option<&'g Assets> {
        self.assets.filter(|assets| assets.has_store())
    }

    /// `None` after an error.
    pub(super) fn answer<T>(&mut self, answer: Result<T, String>, origin: Origin) -> Option<T> {
        answer.map_err(|why| _ = self.report.error("unreadable_file", origin, why)).ok()
    }

    pub(super) fn require_scene(&mut self, scene: &Word) {
        let names = || self.assets.into_iter().flat_map(|assets| &assets.scenes).map(|scene| &*scene.name);
        if self.all_assets().is_some() && names().all(|name| name != scene.text) {
            let help = format!(
                "it has {}",
                listed(Vec::from_iter(names().map(|name| format!("`{name}`"))).into_iter(), "and")
            );
            self.report
                .error("unknown_asset", scene.origin, format!("the project has no scene `{}`", scene.text))
                .help(help);
        }
    }

    /// `None` after an error.
    fn address(&mut self, assets: &Assets, written: &str, origin: Origin) -> Option<Address> {
        let test = self.body.script.and_then(|script| self.out.scripts[script as usize].test.as_ref());
        let test_has_a_scene = test.map(|test| test.scene.is_some());
        let shown = |path: &str| format!("`{}`", written_reference(path));
        match self.answer(self.sources.look_up(written, origin), origin)? {
            Lookup::Found(address) => return Some(address),
            // A test makes up the objects that it needs.
            Lookup::Unknown | Lookup::Removed if test_has_a_scene == Some(false) => {
                return Some(Address::new(written, None));
            }
            Lookup::Moved(Asset { path, has_own_guid, scene, .. }) => {
                let has = if has_own_guid { "has" } else { "seems to have" };
                let error = self.report.error(
                    "moved_asset",
                    origin,
                    format!("`{written}` {has} been moved or renamed to `{path}`"),
                );
                error
                    .label(format!("in {scene} it is now {}", shown(&path)))
                    .help("`cuewire assets fix` rewrites every such reference");
            }
            Lookup::Displaced(Asset { path, .. }) => {
                let message =
                    format!("`{written}` has meant the object that is now at `{path}`, and would now mean another");
                let help =
                    "`cuewire assets fix` writes that path; if the other is meant, `cuewire assets fix --keep` says so";
                self.report.error("moved_asset", origin, message).help(help);
            }
            Lookup::Ambiguous(all) => {
                let is_alone = |asset: &Asset| all.iter().filter(|other| other.path == asset.path).count() == 1;
                let choice = |asset: &Asset| match is_alone(asset) || !asset.has_own_guid {
                    true => shown(&asset.path),
                    false => format!("{} for the one in {}", shown(&asset.guid), asset.scene),
                };
                let error = self.report.error(
                    "ambiguous_asset",
                    origin,
                    format!("`{written}` could be any of {} objects", all.len()),
                );
                error.help(format!("write {}", listed(all.iter().map(choice), "or")));
            }
            lookup => {
                let near = if self.report.wants_suggestions() { assets.nearest_objects(written) } else { Vec::new() };
                let any_more = if matches!(lookup, Lookup::Removed) { " any more" } else { "" };
                let message = format!("there is no object `{written}`{any_more}");
                let error = match test_has_a_scene {
                    Some(_) => self.report.warning("made_up_object", origin, message + ", so this test makes one up"),
                    None => self.report.error("unknown_asset", origin, message),
                };
                error.help(match near.is_empty() {
                    true => "`cuewire assets list` shows what the scenes and manifests hold".into(),
                    false => format!("did you mean {}?", listed(near.iter().map(|path| shown(path)), "or")),
                });
                return test_has_a_scene.map(|_| Address::new(written, None));
            }
        }
        None
    }
}

pub(super) fn listed(items: impl ExactSizeIterator<Item = String>, conjunction: &str) -> String {
    let more = items.len().saturating_sub(MAX_LISTED);
    let mut items: Vec<String> = items.take(MAX_LISTED).chain((more > 0).then(|| format!("{more} more"))).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}
