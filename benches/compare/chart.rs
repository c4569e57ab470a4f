//! The kernels' times against C's, as dots on a logarithmic scale.

use crate::{Results, geometric_mean, kernels};

/// Colours that stay apart for colour-blind readers. The last is drawn on top.
const SERIES: [(&str, &str, &str); 5] = [
    ("Lua 5.2", "Lua 5.2", "#cc79a7"),
    ("Lua 5.4", "Lua 5.4", "#e69f00"),
    ("Luau", "Luau, native", "#56b4e9"),
    ("LuaJIT", "LuaJIT", "#009e73"),
    ("JIT", "Cuewire", "#111111"),
];
const TICKS: [f64; 10] = [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0];
const WIDTH: f64 = 760.0;
const LEFT: f64 = 170.0;
const TOP: f64 = 78.0;
const ROW: f64 = 24.0;

pub fn draw(results: &Results) -> String {
    let series = SERIES.map(|(name, label, colour)| {
        let mut ratios = results.kernel_ratios([name, "C"]);
        ratios.push(geometric_mean(&ratios));
        (label, colour, ratios)
    });
    let all = || series.iter().flat_map(|(_, _, ratios)| ratios.iter().copied());
    let (low, high) = (all().fold(1.0, f64::min) / 1.3, all().fold(1.0, f64::max) * 1.3);
    let x = |ratio: f64| LEFT + (ratio / low).ln() / (high / low).ln() * (WIDTH - LEFT - 16.0);
    let y = |row: usize| TOP + row as f64 * ROW;
    let titles: Vec<&str> = kernels().map(|kernel| kernel.title).chain(["Geometric mean"]).collect();
    let (bottom, height) = (y(titles.len()) - ROW / 2.0, y(titles.len()) + 20.0);

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="13">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        r#"<text x="16" y="24" font-size="15" font-weight="bold">Time against C: further left is faster</text>"#.into(),
    ];
    for tick in TICKS.into_iter().filter(|tick| (low..high).contains(tick)) {
        let (x, (stroke, label)) =
            (x(tick), if tick == 1.0 { ("#777", "C".into()) } else { ("#ddd", format!("{tick}×")) });
        parts.push(format!(r#"<path d="M{x:.1} {}V{bottom}" stroke="{stroke}"/>"#, TOP - ROW / 2.0));
        parts.push(format!(r#"<text x="{x:.1}" y="{}" text-anchor="middle">{label}</text>"#, bottom + 18.0));
    }
    for (row, title) in titles.iter().enumerate() {
        let weight = if row + 1 == titles.len() { "bold" } else { "normal" };
        parts.push(format!(r##"<path d="M{LEFT} {}H{}" stroke="#eee"/>"##, y(row), WIDTH - 16.0));
        parts.push(format!(r#"<text x="16" y="{}" font-weight="{weight}">{title}</text>"#, y(row) + 4.0));
    }
    for (position, (label, colour, ratios)) in series.iter().enumerate() {
        let dot = |x: f64, y: f64| format!(r#"<circle cx="{x:.1}" cy="{y}" r="6" fill="{colour}" stroke="white"/>"#);
        let key = LEFT + (SERIES.len() - 1 - position) as f64 * 115.0;
        parts.extend([dot(key, 46.0), format!(r#"<text x="{}" y="50">{label}</text>"#, key + 11.0)]);
        parts.extend(ratios.iter().enumerate().map(|(row, &ratio)| dot(x(ratio), y(row))));
    }
    parts.join("\n") + "\n</svg>\n"
}
