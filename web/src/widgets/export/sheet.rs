//! Each table that can be exported, as rows of plain text.

use hg_protocol::{
    AllocationTable, BreakdownTable, Cell, Certainty, Changes, ClassRow, ClassTable, CodeRow, CodeTable,
    Columns, CompilationTable, Grouped, InstanceTable, LoaderTable, Matches, Problem, QueryFault, QueryTable,
    SampleFigure, Samples, Tree, WasteTable, cell, spreadsheet_text,
};

#[derive(Default)]
pub(crate) struct Sheet {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// Says what the sheet lacks, and how to get it.
    pub(super) warning: Option<Problem>,
}

impl Sheet {
    fn new((header, rows): (Vec<&str>, impl Iterator<Item = Vec<String>>)) -> Sheet {
        Sheet { header: header.into_iter().map(String::from).collect(), rows: rows.collect(), warning: None }
    }

    fn of<'a, Row: Columns>(rows: impl Iterator<Item = &'a Row>) -> Sheet {
        Sheet::new(Row::csv(rows))
    }

    /// Warns if the table has more rows than the sheet, and names the `command` that gives them.
    fn out_of(self, row_count: u32, command: &str) -> Sheet {
        let left_out = u64::from(row_count) - self.rows.len() as u64;
        let message = format!(
            "The last {} rows were left out. `heapglass {command} --limit N --format csv` gives any number.",
            Grouped(left_out)
        );
        Sheet { warning: (left_out > 0).then(|| Problem::new(message)), ..self }
    }

    /// A spreadsheet will show every cell, and run none as a formula.
    pub(super) fn delimited(&self, delimiter: u8) -> Result<String, csv::Error> {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        for record in std::iter::once(&self.header).chain(&self.rows) {
            writer.write_record(record.iter().map(|cell| spreadsheet_text(cell).into_owned()))?;
        }
        let bytes = writer.into_inner().map_err(|error| error.into_error())?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}

/// An answer that can be exported.
pub(crate) trait Tabular {
    fn sheet(&self) -> Sheet;
}

impl Tabular for ClassTable {
    fn sheet(&self) -> Sheet {
        /// Columns are only ever added at the end, so that formulas can count them.
        const FIGURES_BEFORE_DEPTH: usize = 3;
        let record = |names: [String; 2], mut figures: Vec<String>, notes: [String; 2]| {
            let added = figures.split_off(FIGURES_BEFORE_DEPTH);
            Vec::from_iter(names.into_iter().chain(figures).chain(notes).chain(added))
        };
        let columns = ClassRow::COLUMNS.iter().enumerate();
        let columns: Vec<_> = columns
            .filter(|(place, column)| *place < FIGURES_BEFORE_DEPTH || self.greatest(column).is_some())
            .map(|(_, column)| column)
            .collect();
        let rows = self.rows.iter().map(|row| {
            let figures = columns.iter().map(|column| {
                let known = (column.figure)(row).filter(|figure| figure.certainty != Certainty::Unknown);
                cell(known.map(|figure| figure.value))
            });
            let names = [row.name.clone(), cell(row.loader.as_ref())];
            record(names, figures.collect(), [row.depth.to_string(), cell(row.caveat.as_ref())])
        });
        let keys = columns.iter().map(|column| column.key.into()).collect();
        let header =
            record(["name", "loader"].map(String::from), keys, ["depth", "caveat"].map(String::from));
        Sheet { header, rows: rows.collect(), warning: None }
    }
}

impl Tabular for InstanceTable {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter()).out_of(self.row_count, "instances")
    }
}

impl Tabular for Tree {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter()).out_of(self.row_count, "instances")
    }
}

impl Tabular for Result<QueryTable, QueryFault> {
    fn sheet(&self) -> Sheet {
        let Ok(table) = self else { return Sheet::default() };
        let rows = table.rows.iter().map(|row| row.cells.iter().map(Cell::shown).collect()).collect();
        Sheet { header: table.columns.clone(), rows, warning: None }.out_of(table.row_count, "query")
    }
}

impl Tabular for BreakdownTable {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter())
    }
}

impl Tabular for WasteTable {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter()).out_of(self.row_count, "waste")
    }
}

impl Tabular for Matches {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter()).out_of(self.row_count, "waste")
    }
}

impl Tabular for Changes {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter())
    }
}

impl Tabular for CodeTable {
    /// The blobs of an open group are in its figures already.
    fn sheet(&self) -> Sheet {
        match self.rows.first() {
            Some(CodeRow::Group(_)) => Sheet::of(self.rows.iter().filter_map(CodeRow::group)),
            _ => Sheet::of(self.rows.iter().filter_map(CodeRow::blob)),
        }
    }
}

impl Tabular for CompilationTable {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter().map(|(_, one)| one))
    }
}

impl Tabular for AllocationTable {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter()).out_of(self.row_count, "allocations")
    }
}

impl Tabular for LoaderTable {
    fn sheet(&self) -> Sheet {
        Sheet::of(self.rows.iter())
    }
}

impl Tabular for Samples {
    fn sheet(&self) -> Sheet {
        let message = "Long series were thinned to their peaks. `heapglass timeline --format csv` gives all.";
        let warning = self.is_thinned.then(|| Problem::new(message));
        Sheet { warning, ..Sheet::new(SampleFigure::csv(self.figure_rows())) }
    }
}

#[cfg(test)]
mod tests {
    use hg_protocol::{Address, InstanceRow};
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn formulas_and_delimiters_stay_inside_their_cells() {
        let row = InstanceRow {
            address: Address(16),
            class: "=cmd|A1".into(),
            shallow_bytes: 24,
            retained_bytes: Some(48),
            value: "\"a,\tb\"".into(),
        };
        let sheet = InstanceTable { row_count: 3, rows: vec![row] }.sheet();
        let expected =
            "address,class,shallow_bytes,retained_bytes,value\n0x10,'=cmd|A1,24,48,\"\"\"a,\\tb\"\"\"\n";
        assert_eq!(sheet.delimited(b',').unwrap(), expected);
        assert!(sheet.warning.unwrap().message.starts_with("The last 2 rows were left out."));
    }
}
