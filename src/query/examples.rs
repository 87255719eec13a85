//! Queries to start from, for the SQL tab and for `gpulanes query --help`.

pub struct Example {
    pub title: &'static str,
    pub sql: &'static str,
}

pub const EXAMPLES: [Example; 6] = [
    Example {
        title: "The longest kernels",
        sql: "SELECT id, short_name, duration_ns, stream\n\
              FROM kernels\n\
              ORDER BY duration_ns DESC LIMIT 20",
    },
    Example {
        title: "Time by category",
        sql: "SELECT category, count(*) AS kernels, sum(duration_ns) / 1e6 AS ms\n\
              FROM kernels\n\
              GROUP BY category ORDER BY ms DESC",
    },
    Example {
        title: "Kernel time by operator and input shapes",
        sql: "SELECT r.name, a.value AS shapes, sum(k.duration_ns) / 1e6 AS ms, r.id\n\
              FROM kernels k JOIN ranges r ON r.id = k.range_id\n\
              LEFT JOIN arguments a ON a.event_id = r.id AND a.key LIKE 'Input Dims'\n\
              GROUP BY r.name, shapes ORDER BY ms DESC LIMIT 20",
    },
    Example {
        title: "The longest waits from launch to start",
        sql: "SELECT k.id, k.short_name, k.start_ns - c.end_ns AS wait_ns\n\
              FROM kernels k JOIN calls c ON c.id = k.call_id\n\
              ORDER BY wait_ns DESC LIMIT 20",
    },
    Example {
        title: "Copies by direction, with their rate",
        sql: "SELECT name, count(*) AS copies, round(1.0 * sum(bytes) / sum(duration_ns), 2) AS gb_per_s\n\
              FROM copies GROUP BY name",
    },
    Example {
        title: "The mean and peak of each counter",
        sql: "SELECT gpu, name, round(avg(value), 1) AS mean, max(value) AS peak, unit\n\
              FROM samples GROUP BY gpu, name",
    },
];
