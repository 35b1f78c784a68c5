//! Reads the table of `Compiler.memory`, and the one at exit. Every JDK has other columns.
//!
//! ```text
//! total     NA        RA        result  #nodes  time    type  #rc thread              method
//! 2537K     575K      1161K     ok      2066    0,745   c2    2   0x00007f0018119d40  p/C::m((I)I)
//! ```

use std::rc::Rc;

use hg_protocol::{Compilation, Compiler, Method, Size};

use super::{ArenaNames, MOST_ARENAS, MemStat, add_to, compilation, compiler, outcome};
use crate::fields::{bytes, decimal, millis, size, word};
use crate::printout::Line;

enum Column {
    Total,
    Arena(Rc<str>),
    Compiler,
    Outcome,
    Nodes,
    Limit,
    Time,
    Id,
    TimesCompiled,
    CodeSize,
    Ignored,
}

#[derive(Default)]
pub(super) struct Reader {
    /// All but the method, which is the rest of a row.
    columns: Vec<Column>,
}

impl Reader {
    pub(super) fn read(&mut self, line: &str, names: &mut ArenaNames, stat: &mut MemStat) -> Line {
        if let Some(columns) = header(line, names) {
            self.columns = columns;
            stat.columns = Some(line.split_whitespace().collect::<Vec<_>>().join(" "));
            return Line::Read;
        }
        let mut cells = line.split_whitespace();
        let starts_so = || {
            !self.columns.is_empty()
                && cells.next().is_some_and(|cell| compiler(cell).is_some() || size(cell).is_some())
                && (0..2).all(|_| cells.next().and_then(size).is_some())
        };
        if { starts_so }() || ends_as_row(line) {
            Line::read_if_some(self.row(line).map(|row| stat.rows.push(row)))
        } else {
            Line::Foreign
        }
    }

    pub(super) fn is_headless_row(&self, line: &str) -> bool {
        self.columns.is_empty() && ends_as_row(line)
    }

    fn row(&self, mut line: &str) -> Option<Compilation> {
        let cells: Vec<&str> = self.columns.iter().map(|_| word(&mut line)).collect::<Option<_>>()?;
        let mut row =
            compilation(Method::from_compiler(line).filter(Method::is_whole)?, Compiler::C1, Size::UNKNOWN);
        for (column, cell) in self.columns.iter().zip(cells) {
            match column {
                Column::Total => row.total = size(cell)?,
                Column::Compiler => row.compiler = compiler(cell)?,
                _ if cell == "-" => {}
                Column::Arena(name) => add_to(&mut row.arenas, name, bytes(cell)?),
                Column::Outcome => row.outcome = Some(outcome(cell)?),
                // JDK 22 prints 0 for C1, which has no nodes.
                Column::Nodes => row.nodes = Some(decimal(cell)?).filter(|&nodes| nodes > 0),
                Column::Limit => row.limit_bytes = Some(bytes(cell.trim_end_matches('*'))?),
                Column::Time => row.millis = Some(millis(cell)?),
                Column::Id => row.compile_id = Some(cell.parse().ok()?),
                Column::TimesCompiled => row.times_compiled = Some(cell.parse().ok()?),
                Column::CodeSize => row.code_bytes = Some(bytes(cell)?),
                Column::Ignored => {}
            }
        }
        row.total.known().map(|_| row)
    }
}

/// With a thread and a method.
fn ends_as_row(line: &str) -> bool {
    line.ends_with(')') && line.contains("((") && line.contains(" 0x")
}

/// The arenas are the columns that follow the total, up to the first one that is known for something else.
fn header(line: &str, names: &mut ArenaNames) -> Option<Vec<Column>> {
    let titles: Vec<&str> = line.strip_suffix(" method")?.split_whitespace().take(2 * MOST_ARENAS).collect();
    let compiler_title = ["ctyp", "type"].into_iter().find(|title| titles.contains(title))?;
    titles.contains(&"total").then_some(())?;
    let mut follows_total = false;
    let column = |&title: &&str| {
        let column = match title {
            "total" => Column::Total,
            _ if title == compiler_title => Column::Compiler,
            "result" => Column::Outcome,
            "#nodes" => Column::Nodes,
            "limit" => Column::Limit,
            "time" => Column::Time,
            "id" => Column::Id,
            "#rc" => Column::TimesCompiled,
            "codesz" => Column::CodeSize,
            _ if follows_total && title != "thread" => Column::Arena(names.of(title)),
            _ => Column::Ignored,
        };
        follows_total = matches!(column, Column::Total | Column::Arena(_));
        column
    };
    Some(titles.iter().map(column).collect())
}
