//! A profile as text.

use super::report::{Profile, ProfileRow, RowKind};
use std::fmt;
use std::time::Duration;

const MAX_ROWS: usize = 15;
const MAX_ADVICE: usize = 8;

const SECTIONS: [(&str, &[RowKind]); 5] = [
    ("script", &[RowKind::Script]),
    ("handler", &[RowKind::Handler, RowKind::Turns, RowKind::Upkeep]),
    ("native", &[RowKind::Native]),
    ("subtree (unoptimised, with hooks)", &[RowKind::Subtree]),
    ("node (unoptimised, with hooks)", &[RowKind::Node]),
];

impl fmt::Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mean = self.time.div_f64(self.frames.max(1) as f64);
        write!(out, "frames: {}, of which {} timed; ", self.frames, self.timed_frames)?;
        write!(out, "mean {}, worst {} (frame {})", brief(mean), brief(self.worst_time), self.worst_frame)?;
        out.write_str(if self.timed_frames == 0 { "\nrun more frames, or time every one" } else { "" })?;
        for (heading, kinds) in SECTIONS {
            let rows: Vec<&ProfileRow> = self.rows.iter().filter(|row| kinds.contains(&row.kind)).collect();
            if !rows.is_empty() {
                out.write_str("\n")?;
                line(out, ["time", "share", "calls", "worst", "in frame", "tested", "passed", heading])?;
                rows.iter().take(MAX_ROWS).try_for_each(|row| self.write_row(row, out))?;
                write_rest(out, rows.len(), MAX_ROWS)?;
            }
        }
        let advice = self.advice();
        out.write_str(if advice.is_empty() { "" } else { "\n" })?;
        advice.iter().take(MAX_ADVICE).try_for_each(|advice| write!(out, "\nadvice: {}", advice.text))?;
        write_rest(out, advice.len(), MAX_ADVICE)
    }
}

impl Profile {
    fn write_row(&self, row: &ProfileRow, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |part: f64| format!("{:.1}%", 100.0 * part);
        let [tested, passed] = row.pass_rate().map(|rate| [row.tested.to_string(), percent(rate)]).unwrap_or_default();
        let [calls, frame] = [row.calls, row.worst_frame].map(|count| count.to_string());
        let ([time, worst], share) = ([row.time, row.worst_time].map(brief), percent(self.share(row)));
        line(out, [&time, &share, &calls, &worst, &frame, &tested, &passed, &row.name])
    }
}

/// The name is last, since it may be of any width.
fn line(out: &mut fmt::Formatter<'_>, cells: [&str; 8]) -> fmt::Result {
    let [time, share, calls, worst, frame, tested, passed, name] = cells;
    write!(out, "\n{time:>9} {share:>6} {calls:>10} {worst:>9} {frame:>8} {tested:>10} {passed:>6}  {name}")
}

fn write_rest(out: &mut fmt::Formatter<'_>, count: usize, shown: usize) -> fmt::Result {
    if count > shown { write!(out, "\n  and {} more", count - shown) } else { Ok(()) }
}

fn brief(time: Duration) -> String {
    match time.as_nanos() as f64 {
        count @ ..1e3 => format!("{count} ns"),
        count @ ..1e6 => format!("{:.1} µs", count / 1e3),
        count @ ..1e9 => format!("{:.1} ms", count / 1e6),
        count => format!("{:.2} s", count / 1e9),
    }
}
