//! Shows any of the engine's trees as a table.

use hg_protocol::wire::encode;
use hg_protocol::{
    Columns, Grouped, Look, Reachability, Rows, Tree, TreeRow, TreeSort, TreeView, ask, printable,
};
use yew::prelude::*;

use crate::client::use_answer;
use crate::panes::heap;
use crate::route::{Navigator, Route, toggle};
use crate::widgets::{
    Column, Gesture, Listed, Sorting, TableRow, VirtualTable, bar, by_row, cells, class_name, expander,
    heading, prose, retained, value_cell, with_margin,
};

/// Rows are asked for in steps of this many. It is small, because each row is read from the file.
const ROW_STEP: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TreeKind {
    Dominators,
    Threads,
    Loaders,
    MergedPaths,
    /// In the inspector, as is `Path`.
    Contents,
    Path,
}

impl TreeKind {
    pub(crate) fn name(self) -> &'static str {
        ["dominators", "threads", "loaders", "paths", "contents", "path"][self as usize]
    }

    fn is_in_inspector(self) -> bool {
        matches!(self, TreeKind::Contents | TreeKind::Path)
    }

    fn is_narrow(self) -> bool {
        self.is_in_inspector() || self == TreeKind::MergedPaths
    }

    fn has_steps(self) -> bool {
        matches!(self, TreeKind::Path | TreeKind::MergedPaths)
    }

    fn toggle(self, navigator: &Navigator, key: u32) {
        navigator.replace(|route| {
            toggle(
                if self.is_in_inspector() { &mut route.opened_in_inspector } else { &mut route.opened },
                key,
            )
        });
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) heap: heap::Props,
    pub(crate) kind: TreeKind,
    pub(crate) view: TreeView,
    /// What it means if there are no rows.
    #[prop_or("There is nothing here.")]
    pub(crate) when_empty: &'static str,
}

#[component]
pub(crate) fn TreeTable(Props { heap, kind, view, when_empty }: &Props) -> Html {
    let kind = *kind;
    let navigator = &heap.navigator;
    let wanted = use_state_eq(|| None::<Rows>);
    let latest = use_answer(wanted.map(|rows| heap.asked(ask::Tree { view: view.clone(), rows })))
        .only_if(|asked| asked.view.subject == view.subject);
    let no_rows = Tree::default();
    let first = latest.answered().map_or(0, |(asked, _)| asked.rows.first);
    let tree = latest.answer().unwrap_or(&no_rows);
    let instead = match latest.outcome() {
        Some(Ok(tree)) => html! { if tree.notes.is_empty() { <p>{ *when_empty }</p> } },
        Some(Err(problem)) => html! { <p role="alert">{ prose(&problem.message) }</p> },
        None => html! { <p class="slow">{ "Working it out…" }</p> },
    };
    let columns = view.subject.own_columns(TreeRow::on_the_page());
    let on_gesture = {
        let navigator = navigator.clone();
        by_row(first, tree.rows.clone(), move |row, gesture| act(&navigator, kind, row, gesture))
    };
    html! {
        <>
            if !tree.notes.is_empty() {
                <div class="notes">
                    { for tree.notes.iter().map(|note| html! { <p>{ prose(&note.message) }</p> }) }
                </div>
            }
            <VirtualTable
                id={kind.name()}
                label={kind.name()}
                columns={headings(&columns, kind, view, navigator)}
                row_count={tree.row_count}
                {first}
                rows={tree.rows.iter().map(|row| table_row(&columns, row, kind, heap)).collect::<Vec<_>>()}
                order={encode(&(&view.subject, view.sort as u8, view.reversed))}
                on_view={move |view| wanted.set(Some(with_margin(view, ROW_STEP)))}
                {on_gesture}
            >
                { instead }
            </VirtualTable>
        </>
    }
}

/// In the inspector a click opens a row, and Enter goes to its object. Elsewhere it is the other way round.
fn act(navigator: &Navigator, kind: TreeKind, row: &TreeRow, gesture: Gesture) {
    let inspect = |route: &mut Route| route.inspect(row.address);
    let inspects = if kind.is_in_inspector() { Gesture::Follow } else { Gesture::Choose };
    let opens = if kind.is_in_inspector() { Gesture::Choose } else { Gesture::Follow };
    let toggles = match gesture {
        Gesture::Open | Gesture::Close => row.is_open == Some(gesture == Gesture::Close),
        Gesture::ChooseAlso => true,
        _ => gesture == opens || (gesture == inspects && row.address.is_none()),
    };
    match (gesture, &row.exclusion) {
        _ if toggles && row.is_open.is_some() => kind.toggle(navigator, row.key),
        (Gesture::Remove, Some(name)) if kind.has_steps() => navigator.go(|route| route.exclude(name)),
        (Gesture::Follow, _) if !kind.is_in_inspector() && row.selector.is_some() => navigator
            .go(|route| row.selector.iter().for_each(|selector| route.show_objects(selector.clone(), None))),
        _ if row.address.is_none() => {}
        (Gesture::Arrive, _) if !kind.is_in_inspector() => navigator.replace(inspect),
        _ if gesture == inspects => navigator.go(inspect),
        _ => {}
    }
}

fn headings(
    columns: &[&Listed<TreeRow>],
    kind: TreeKind,
    view: &TreeView,
    navigator: &Navigator,
) -> Vec<Column> {
    let sorting = Sorting {
        navigator,
        shown: (view.sort, view.reversed),
        in_route: |route| (&mut route.tree_sort, &mut route.tree_reversed),
        rising: &[TreeSort::Name],
    };
    let sorting = Some(&sorting).filter(|_| !kind.is_in_inspector());
    let one = |column: &&Listed<TreeRow>| {
        let look = if column.look == Look::Bar && kind.is_narrow() { Look::Figure } else { column.look };
        heading(column, view.subject.title(column), look, sorting)
    };
    columns.iter().map(one).collect()
}

fn table_row(columns: &[&Listed<TreeRow>], row: &TreeRow, kind: TreeKind, heap: &heap::Props) -> TableRow {
    let navigator = &heap.navigator;
    let objects = row
        .selector
        .clone()
        .map(|selector| navigator.with(|route| route.show_objects(selector, None)).href());
    let whole = heap.dump.shallow_bytes;
    let own = |column: &Listed<TreeRow>| match column.sort? {
        TreeSort::Name => Some(name_cell(row, kind, navigator)),
        TreeSort::Count | TreeSort::Shallow => {
            let figure = value_cell(Some((column.value)(row)?), column.look, whole);
            Some(html! { <a class="own" href={objects.clone()?} tabindex="-1">{ figure }</a> })
        }
        TreeSort::Natural => row.retained.map(|size| {
            html! { <>{ bar(size.bytes, whole) }<span class="figure">{ retained(size) }</span></> }
        }),
        _ => None,
    };
    TableRow {
        cells: cells(columns, row, whole, own),
        class: classes!(
            (row.class.is_empty()
                && row.address.is_none()
                && (row.value.is_empty() || kind == TreeKind::Threads))
                .then_some("heading")
        ),
        is_selected: !kind.is_in_inspector() && row.address.is_some() && row.address == navigator.object,
        branch: Some((row.depth, row.is_open)),
        toggles_on_click: row.address.is_none() && row.is_open.is_some(),
    }
}

fn name_cell(row: &TreeRow, kind: TreeKind, navigator: &Navigator) -> Html {
    let own = navigator.clone();
    let key = row.key;
    let text = |class: &'static str, text: &str, title: &str| {
        let title = if title.is_empty() { text } else { title };
        (!text.is_empty()).then(
            || html! { <span {class} title={printable(title).into_owned()}>{ &*printable(text) }</span> },
        )
    };
    let (prefix, name) = row.class.strip_prefix("class ").map_or(("", &*row.class), |name| ("class", name));
    let class = match kind.is_narrow() || !row.label.is_empty() {
        true => text("simple", name.rsplit('.').next().unwrap_or(name), name).unwrap_or_default(),
        false => class_name(name),
    };
    let is_fold = row.address.is_none() && !row.class.is_empty() && kind != TreeKind::Loaders;
    let weakness = row
        .reachability
        .filter(|&strength| strength != Reachability::Strong && row.flag != strength.keyword())
        .and_then(|strength| {
            let word = if strength == Reachability::None { "no path" } else { strength.keyword() };
            text("flag", word, strength.meaning())
        });
    let origin = Some(&row.inherited_from)
        .filter(|class| !class.is_empty())
        .and_then(|class| text("quiet from", &format!("of {class}"), &row.hint));
    let times = row
        .count
        .filter(|_| is_fold)
        .and_then(|count| text("label times", &format!("{} ×", Grouped(count)), ""));
    let exclude = row.exclusion.clone().filter(|_| kind.has_steps()).map(|name| {
        let title = format!("Find the path without {name} (Delete)");
        let onclick = navigator.callback(move |route, _| route.exclude(&name));
        html! { <button class="own exclude" tabindex="-1" {title} {onclick}>{ "Exclude" }</button> }
    });
    let cut = row.cut.clone().map(|name| {
        let onclick = navigator.callback(move |route, _| route.exclude(&name));
        html! {
            <button class="own cut" tabindex="-1" title="Cut only this one reference" {onclick}>
                { "Cut" }
            </button>
        }
    });
    html! {
        <>
            { expander(row.depth, row.is_open, Some(Callback::from(move |_| kind.toggle(&own, key)))) }
            { text("label", &row.label, &format!("{} {}", row.label, row.hint)) }
            { origin }
            { times }
            { text("quiet prefix", prefix, "") }
            if let Some(address) = row.address.filter(|_| kind.is_in_inspector()) {
                <a
                    class="own object"
                    tabindex="-1"
                    href={navigator.with(|route| route.inspect(Some(address))).href()}
                >
                    { class }
                </a>
            } else if !name.is_empty() {
                { class }
            }
            { text("flag", &row.flag, &row.hint) }
            { weakness }
            { text("preview", &row.value, "") }
            { cut }
            { exclude }
        </>
    }
}
