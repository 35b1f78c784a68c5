//! Takes any bytes through every phase and kind of question, to see that none panics or hangs.

use hg_protocol::{
    Base, BreakdownView, Criterion, MapView, Rendering, Rows, Search, Selection, Selector, Subject, ask,
};

use crate::Opened;

const ROWS: Rows = Rows { first: 0, count: 50 };

pub fn ask_everything(bytes: &[u8]) {
    let mut opened = Opened::new(bytes);
    if opened.has_dump() {
        opened = opened.analysed();
        let _ = pollster::block_on(opened.engine.redact(&opened.host, opened.dump().id, &mut |_| Ok(())));
    }
    let tree = |subject: Subject| drop(opened.try_ask(ask::Tree { view: subject.into(), rows: ROWS }));
    let text =
        "SELECT toString(x), x[0], x[1:-1], x.size(), inbounds(x) FROM INSTANCEOF java.lang.Object x".into();
    if let Ok(Ok(table)) = opened.try_ask(ask::Query { text, rows: ROWS, has_previews: true }) {
        for address in table.rows.iter().filter_map(|row| row.object) {
            let _ = opened.try_ask(ask::Object { address });
            let _ = opened.try_ask(ask::Payload { address, rendering: Rendering::Text, start: 1, length: 9 });
            tree(Subject::Fields(address));
            tree(Subject::Path(address, Vec::new()));
        }
    }
    // The report asks for the findings, and for most tables and charts.
    opened.html_report(true);
    tree(Subject::Loaders);
    let _ = opened.try_ask(ask::Threads { view: Default::default(), by_name: false, limit: u32::MAX });
    let _ = opened.try_ask(ask::Holders {});
    for by in [Criterion::Holder, Criterion::Fill, Criterion::Collisions, Criterion::Keys, Criterion::Entries]
    {
        let base = Base::Selection(Selection { selectors: vec![Selector::All], ..Selection::default() });
        let view = BreakdownView { base, steps: Vec::new(), by, sort: Default::default(), reversed: false };
        let _ = opened.try_ask(ask::Breakdown { view, rows: ROWS });
    }
    let search = Search { text: "a".into(), is_pattern: false };
    let _ = opened.try_ask(ask::Strings { search, units: 9, rows: ROWS });
    let _ = opened.try_ask(ask::Blobs { process: 0, view: Default::default(), rows: ROWS });
    let view =
        MapView { filter: Default::default(), colouring: Default::default(), columns: 64, zooms: Vec::new() };
    let _ = opened.try_ask(ask::Map { process: 0, view });
    let _ = opened.try_ask(ask::CompilerSummary { process: 0 });
}
