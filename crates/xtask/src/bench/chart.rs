//! Draws each engine's speed relative to LuaJIT as a bar.

use super::report::Table;

const ROW_HEIGHT: usize = 30;
const LONGEST_BAR: f64 = 460.0;

pub fn draw(table: &Table) -> String {
    let Some(base) = table.engines.iter().find(|&&engine| engine == "luajit").or(table.engines.last()) else {
        return String::new();
    };
    let speed = |engine: &&'static str| Some((*engine, table.mean_speed_up(engine, base)?));
    let mut speeds: Vec<_> = table.engines.iter().filter_map(speed).collect();
    speeds.sort_by(|left, right| right.1.total_cmp(&left.1));
    let height = 60 + ROW_HEIGHT * speeds.len();
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {height}" width="680" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="680" height="{height}" rx="6" fill="#fff"/>
<text x="20" y="28" font-weight="bold">Speed relative to {}: geometric mean of {} programs (longer is faster)</text>
"##,
        label(base),
        table.rows.len()
    );
    for (index, &(engine, speed)) in speeds.iter().enumerate() {
        let (top, length) = (46 + index * ROW_HEIGHT, speed / speeds[0].1 * LONGEST_BAR);
        let colour = if engine.starts_with("zengl") { "#0969da" } else { "#afb8c1" };
        svg += &format!(
            r#"<text x="140" y="{baseline}" text-anchor="end">{}</text><rect x="150" y="{top}" width="{length:.1}" height="20" rx="2" fill="{colour}"/><text x="{:.1}" y="{baseline}">{speed:.2}</text>
"#,
            label(engine),
            length + 158.0,
            baseline = top + 15
        );
    }
    svg + "</svg>\n"
}

fn label(engine: &str) -> &str {
    match engine {
        "zengl-nojit" => "zengl --jit off",
        "luajit" => "LuaJIT",
        "luajit-joff" => "LuaJIT -joff",
        "lua5.4" => "Lua 5.4",
        "node" => "Node.js",
        "c" => "C -O2",
        other => other,
    }
}
