//! What was measured, as Markdown.

use crate::sampling::Samples;
use crate::suite::{Kind, NATIVE_CALLS, ROUND_TRIPS, SLEEPS, WAITING, WORKLOADS, compiling, scans};
use crate::{Chosen, Results, geometric_mean, kernels};

pub fn compiling_title(count: usize) -> String {
    format!("Compiling {count} scripts")
}

/// To three digits.
pub fn number(value: f64) -> String {
    format!("{value:.*}", if value >= 99.95 { 0 } else { 1 + usize::from(value < 9.995) })
}

fn time(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds * scale >= 1.0)
        .unwrap_or((1e9, "ns"));
    format!("{} {unit}", number(seconds * scale))
}

pub fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    let rows: String =
        rows.into_iter().filter(|row| row.len() > 1).map(|row| format!("| {} |\n", row.join(" | "))).collect();
    if !rows.is_empty() {
        println!("| {} |\n|{}\n{rows}", head.join(" | "), "---|".repeat(head.len()));
    }
}

pub fn print(results: &Results, peers: &Chosen) {
    let names: Vec<&str> = peers.iter().map(|&(_, name, _)| name).collect();
    let head = |corner: &'static str| [&[corner], &names[..]].concat();
    let row_of = |names: &[&'static str], title: &str, cell: &dyn Fn(&Samples) -> f64| -> Vec<String> {
        let cells = names.iter().filter_map(|name| results.get(title, name)).map(|samples| time(cell(samples)));
        std::iter::once(title.to_owned()).chain(cells).collect()
    };
    let row = |title: &str| row_of(&names, title, &Samples::mean);
    let labelled = |label: &str, cell: &dyn Fn(&'static str) -> Option<String>| -> Vec<String> {
        let cells: Vec<Option<String>> = names.iter().map(|name| cell(name)).collect();
        let shown = cells.iter().filter(|_| cells.iter().any(Option::is_some));
        std::iter::once(label.to_owned()).chain(shown.map(|cell| cell.clone().unwrap_or_default())).collect()
    };

    let against_c = labelled("Geometric mean against C", &|name| {
        let ratios = results.kernel_ratios([name, "C"]);
        (!ratios.is_empty()).then(|| format!("{}×", number(geometric_mean(&ratios))))
    });
    table(&head("Kernel"), kernels().map(|kernel| row(kernel.title)).chain([against_c]));

    let crossings = WORKLOADS.iter().filter_map(|workload| {
        let count = [(Kind::Native, NATIVE_CALLS), (Kind::RoundTrip, ROUND_TRIPS)]
            .into_iter()
            .find(|(kind, _)| *kind == workload.kind)?
            .1;
        Some(row_of(&names, workload.title, &|samples| samples.mean() / f64::from(count)))
    });
    table(&head("Boundary"), crossings);

    let resumes = WORKLOADS.iter().filter_map(|workload| {
        let Kind::Resume(count) = workload.kind else { return None };
        Some(row_of(&names, workload.title, &|samples| samples.mean() / f64::from(count)))
    });
    let room = labelled("Memory that waiting takes", &|name| {
        Some(format!("{} B", results.bytes_for_waiting(name)? / u64::from(WAITING)))
    });
    let whole = labelled("Memory of a whole sentry", &|name| {
        Some(format!("{} B", results.peak_bytes.get(&("resume", name))? / u64::from(WAITING)))
    });
    table(&head("One resume"), resumes.chain([room, whole]));

    let trees = WORKLOADS.iter().filter(|workload| workload.kind == Kind::Trees);
    table(&head("A frame of trees"), trees.map(|workload| row(workload.title)));

    let sleeps = SLEEPS.map(|(_, column)| column);
    let sleep_rows = ["JIT", "AOT"].map(|name| row_of(&sleeps, name, &Samples::mean));
    table(&[&["The level's frame, with 100,000 sleepers"], &sleeps[..]].concat(), sleep_rows);

    let levels = || WORKLOADS.iter().filter(|workload| matches!(workload.kind, Kind::Level { .. }));
    table(&head("Mean frame"), levels().map(|level| row(level.title)));
    table(&head("99th percentile"), levels().map(|level| row_of(&names, level.title, &Samples::ninety_ninth)));

    let loads = WORKLOADS.iter().filter(|workload| matches!(workload.kind, Kind::Load(_))).map(|load| row(load.title));
    let memory = labelled("Peak memory of the level", &|name| {
        Some(format!("{} KiB", results.peak_bytes.get(&("level", name))? >> 10))
    });
    let compiles = compiling::SCRIPT_COUNTS.map(|count| row(&compiling_title(count)));
    table(&head("Loading"), loads.chain([memory]).chain(compiles));

    let ways = scans::WAYS.map(|(_, name)| name);
    let per_event = |samples: &Samples| samples.mean() / scans::EVENTS_PER_STEP as f64;
    let scan_rows = scans::KEYS.map(|(title, _)| row_of(&ways, title, &per_event));
    table(&[&["An event, 4,096 listeners"], &ways[..]].concat(), scan_rows);

    let shares = results.compiles.iter().map(|&(count, whole, cranelift, nodes)| {
        vec![format!("{count} scripts"), time(whole), time(cranelift), nodes.to_string(), time(whole / nodes as f64)]
    });
    table(&["JIT on one thread", "Whole", "Cranelift's share", "Source nodes", "A node"], shares);
}
