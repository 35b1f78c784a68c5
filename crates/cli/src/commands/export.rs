//! `heapglass export`

mod folder;

use std::io::Write;

use hg_engine::{Engine, Table};
use hg_protocol::{Column, Columns, DumpSummary, Look, Phase, Problem, Value, ask};
use serde::Serialize;

use crate::arguments::{Export, Format};
use crate::input::{analyse, answer, choose_dump, no_dump};
use crate::output::draft::{self, Draft};
use crate::output::parquet_file::{self, ParquetFile};
use crate::output::target::{Refusal, Target};
use crate::output::{self, Failure};

#[derive(Serialize)]
struct Written {
    dump: String,
    table: &'static str,
    rows: u64,
    path: String,
    partial: bool,
}

impl Columns for Written {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Table", Look::Words, |file: &Self| Some(Value::text(file.table))).saved(1, "table"),
        Column::shown("Rows", Look::Figure, |file: &Self| Some(Value::Count(file.rows))).saved(2, "rows"),
        Column::shown("File", Look::Name, |file: &Self| Some(Value::text(&file.path))).saved(3, "path"),
        Column::only_saved(0, "dump", |file| Some(Value::text(&file.dump))),
    ];
}

enum Fault {
    Dump(Problem),
    Writing(Refusal),
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Fault {
        Fault::Dump(problem)
    }
}

pub(crate) fn run(arguments: &Export) -> Result<(), Failure> {
    let input = &arguments.input;
    // The files' names depend on the dumps, but a folder that cannot be written shows before they are read.
    begin(arguments, "trial").map_err(|refusal| refusal.failure(Vec::new(), input.format))?;
    let mut written = Vec::new();
    let mut is_whole = true;
    let (engine, mut problems) = input.open(Some(Phase::Dominators))?;
    let mut dumps: Vec<_> = engine.session().dumps.iter().map(|dump| dump.id).collect();
    if input.dump.is_some() {
        dumps = Vec::from_iter(choose_dump(&engine, input.dump, &mut problems)?);
    }
    if dumps.len() > 1 && arguments.name.is_some() {
        return Err(Failure::Usage(
            "--name is for one dump, and the files hold several; choose one with --dump".into(),
        ));
    }
    for dump in engine.session().dumps.iter().filter(|dump| dumps.contains(&dump.id)) {
        begin(arguments, &folder::file_name(name(arguments, dump), dump))
            .map_err(|refusal| refusal.failure(problems.clone(), input.format))?;
    }
    for id in dumps {
        engine.set_layout(id, input.layout);
        analyse(&engine, id, Some(Phase::ClassSizes), &mut Vec::new());
        let dump = analyse(&engine, id, Some(Phase::Dominators), &mut problems);
        let found = match export(&engine, &dump, arguments) {
            Ok(files) => {
                written.extend(files);
                let name = name(arguments, &dump);
                folder::mixtures(&arguments.to, &tables(arguments), name, &folder::file_name(name, &dump))
            }
            Err(Fault::Dump(problem)) => vec![problem],
            Err(Fault::Writing(refusal)) => {
                is_whole = false;
                vec![refusal.problem()]
            }
        };
        for problem in found {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    if written.is_empty() {
        return Err(no_dump(problems, input.format));
    }
    if is_whole {
        output::warn(&problems);
    }
    let printed = print(&written, &problems, input.format);
    if is_whole { printed } else { Err(Failure::Partial(problems)) }
}

fn print(written: &[Written], problems: &[Problem], format: Format) -> Result<(), Failure> {
    match format {
        Format::Json => output::json(&serde_json::json!({ "files": written, "problems": problems }))?,
        Format::Csv => output::csv_rows(written.iter())?,
        Format::Table => {
            let mut out = output::stdout();
            output::rows(&mut out, written.iter())?;
            out.flush()?;
        }
    }
    Ok(())
}

fn name<'a>(arguments: &'a Export, dump: &'a DumpSummary) -> &'a str {
    arguments.name.as_deref().unwrap_or(&dump.name)
}

fn tables(arguments: &Export) -> Vec<Table> {
    let holders = arguments.holders.then_some(Table::Holders);
    [Table::Objects, Table::References, Table::Classes].into_iter().chain(holders).collect()
}

/// One for each table. The first made the folders that they share, so it has to be dropped last.
struct Drafts<'a>(Vec<Draft<'a>>);

impl Drop for Drafts<'_> {
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}

fn begin<'a>(arguments: &'a Export, file_name: &str) -> Result<Drafts<'a>, Refusal> {
    let mut drafts = Drafts(Vec::new());
    for table in tables(arguments) {
        drafts.0.push(Draft::begin_with_folders(Target {
            path: arguments.to.join(table.name()).join(file_name),
            kind: parquet_file::TABLE,
            has_values: arguments.values,
            is_forced: arguments.force,
            inputs: &arguments.input.files,
        })?);
    }
    Ok(drafts)
}

/// The tables appear together, once all are whole.
fn export(engine: &Engine, dump: &DumpSummary, arguments: &Export) -> Result<Vec<Written>, Fault> {
    let name = name(arguments, dump);
    if arguments.holders {
        answer(engine, Some(dump.id), ask::PathHolders {})?;
    }
    let drafts = begin(arguments, &folder::file_name(name, dump)).map_err(Fault::Writing)?;
    let mut written = Vec::new();
    for (table, draft) in tables(arguments).into_iter().zip(&drafts.0) {
        let unwritable = |error| Fault::Writing(draft.target.unwritable(error));
        let mut file = ParquetFile::new(draft.file(), table, name).map_err(unwritable)?;
        engine
            .export(dump.id, hg_engine::Export { table, has_values: arguments.values }, &mut file)?
            .map_err(unwritable)?;
        written.push(Written {
            dump: name.into(),
            table: table.name(),
            rows: file.rows,
            path: draft.target.path.display().to_string(),
            partial: dump.is_partial,
        });
        file.finish().map_err(unwritable)?;
    }
    draft::publish(&drafts.0).map_err(Fault::Writing)?;
    Ok(written)
}
