//! What a world shows its host, in the form that a recording keeps and a replay compares.

use super::Sight;
use crate::natives::Call;
use crate::packed::Packed;
use crate::run::by_name::SmallMap;
use crate::snapshot::digest::Subject;
use crate::stage::Stage;
use crate::value::Text;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::hash::{Hash, Hasher};
use twox_hash::XxHash64;

/// The most of a line or a call that is kept to be shown.
const SHOWN_BYTES: usize = 200;

/// Two are the same if their kinds and digests are.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Moment<'a> {
    pub kind: Kind,
    pub digest: u64,
    #[serde(borrow)]
    pub shown: Cow<'a, str>,
    /// A native's `ref`s and result, the id of an object, or after a frame the digests that have changed.
    #[serde(borrow)]
    pub answer: Cow<'a, [u8]>,
}

/// New ones go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    Print,
    Fault,
    Call,
    Cancel,
    Resolve,
    Inbox,
    FrameEnd,
    Return,
}

/// By what it is of, in words.
pub(super) type Digests = SmallMap<String, u64>;

#[derive(Default)]
pub(super) struct Observer {
    /// Back ends may cut a long line into different pieces.
    line: String,
    pub digests: Digests,
}

impl Observer {
    /// `None` in the middle of a line.
    pub fn moment(&mut self, stage: &Stage, sight: Sight<'_>) -> Option<Moment<'static>> {
        Some(match sight {
            Sight::Print(text, line_ends) => {
                self.line += text;
                let line = line_ends.then(|| std::mem::take(&mut self.line))?;
                Moment::new(Kind::Print, &line, &line)
            }
            Sight::Fault(fault) => {
                let shown = format_args!("`{}` at {}: {fault}", fault.kind, fault.place);
                Moment::new(
                    Kind::Fault,
                    &(fault.kind.to_string(), fault.to_string(), fault.script, fault.instance.0),
                    &shown,
                )
            }
            Sight::Cancel(name, ticket) => Moment::new(Kind::Cancel, &(name, ticket), &name),
            Sight::Resolve(path, id) => Moment {
                answer: id.into_iter().flat_map(u64::to_le_bytes).collect(),
                ..Moment::new(Kind::Resolve, &path, &path)
            },
            Sight::Inbox => Moment::plain(Kind::Inbox),
            Sight::Return => Moment::plain(Kind::Return),
            Sight::FrameEnd => self.frame_end(stage),
        })
    }

    fn frame_end(&mut self, stage: &Stage) -> Moment<'static> {
        let (mut digests, mut changed, mut whole) = (Digests::default(), Vec::new(), XxHash64::with_seed(0));
        stage.for_each_digest(&mut |subject, digest| {
            let subject = match subject {
                Subject::Script(script) => format!("the instances of `{script}`"),
                Subject::Other(words) => words.into(),
            };
            whole.write_u64(digest);
            digests.entry(subject).and_modify(|earlier| *earlier ^= digest.rotate_left(1)).or_insert(digest);
        });
        changed.extend(
            digests
                .iter()
                .filter(|&(subject, digest)| self.digests.get(subject) != Some(digest))
                .map(|(subject, &digest)| (subject, digest)),
        );
        changed
            .extend(self.digests.keys().filter(|subject| !digests.contains_key(*subject)).map(|subject| (subject, 0)));
        changed.sort_unstable();
        let answer = postcard::to_allocvec(&changed).unwrap_or_default().into();
        self.digests = digests;
        Moment { digest: whole.finish(), answer, ..Moment::plain(Kind::FrameEnd) }
    }
}

impl Moment<'_> {
    /// Before the native has changed any `ref`.
    pub fn of_call(call: &Call<'_>) -> Moment<'static> {
        let mut arguments = Packed::default();
        for (position, param) in call.native.params.iter().enumerate() {
            crate::packed::pack(call.types, param.ty, call.bytes(position), &mut arguments);
        }
        Moment::new(Kind::Call, &(call.name(), arguments.bytes, arguments.objects), call)
    }

    /// What it says the scripts do.
    pub fn deed(&self) -> String {
        let shown = &self.shown;
        match self.kind {
            Kind::Print => format!("prints `{shown}`"),
            Kind::Fault => format!("faults {shown}"),
            Kind::Call => format!("calls `{shown}`"),
            Kind::Cancel => format!("cancels `{shown}`"),
            Kind::Resolve => format!("asks for the object at `{shown}`"),
            Kind::Inbox => "has run its queue".into(),
            Kind::FrameEnd => "ends the frame".into(),
            Kind::Return => "has nothing more to do".into(),
        }
    }

    fn new(kind: Kind, compared: &impl Hash, shown: &dyn Display) -> Moment<'static> {
        let (mut digest, mut start) = (XxHash64::with_seed(0), Text::<SHOWN_BYTES>::default());
        compared.hash(&mut digest);
        let rest = if write!(start, "{shown}").is_ok() { "" } else { "…" };
        Moment { digest: digest.finish(), shown: format!("{start}{rest}").into(), ..Moment::plain(kind) }
    }

    pub fn plain(kind: Kind) -> Moment<'static> {
        Moment { kind, digest: 0, shown: "".into(), answer: Cow::Borrowed(&[]) }
    }
}
