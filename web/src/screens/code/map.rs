//! The heaps, each with its figures over its strip, and the legend.

use hg_protocol::{Bytes, CodeHeap, CodeMap, Colouring, Columns, MapView, Size, ask, printable};
use yew::prelude::*;

use super::drawing::COLUMNS;
use super::strip::HeapStrip;
use crate::client::use_answer;
use crate::panes::vm;
use crate::widgets::{Listed, bounded, segments, size, swatch, value_cell};

const COLOURINGS: [(Colouring, &str); 3] =
    [(Colouring::Tier, "Tier"), (Colouring::State, "State"), (Colouring::Package, "Package")];

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) vm: vm::Props,
    pub(super) heaps: Vec<CodeHeap>,
}

#[component]
pub(super) fn HeapMaps(Props { vm, heaps }: &Props) -> Html {
    let navigator = &vm.navigator;
    let route = &vm.navigator.vm;
    let view = MapView {
        filter: route.code.filter.clone(),
        colouring: route.colouring,
        columns: COLUMNS,
        zooms: route.zooms.clone(),
    };
    let latest = use_answer(Some(vm.asked(ask::Map { process: vm.process, view })));
    let no_map = CodeMap::default();
    let map = latest.answer().unwrap_or(&no_map);

    let heap = |(place, heap): (usize, &CodeHeap)| {
        html! {
            <div class="code-heap">
                { figures(heap) }
                if let Some((bounds, strip)) = heap.span.zip(map.strips.get(place).cloned().flatten()) {
                    <HeapStrip navigator={navigator.clone()} name={heap.name()} {bounds} {strip} />
                }
            </div>
        }
    };
    let colouring = |(colouring, title)| {
        (
            title,
            route.colouring == colouring,
            navigator.callback(move |route, _| route.vm.colouring = colouring),
        )
    };
    let entry = |(colour, (name, size)): (usize, &(String, Size))| {
        html! {
            <li>{ swatch(colour) }{ &*printable(name) }<span class="quiet">{ bounded(*size) }</span></li>
        }
    };
    let legend = map.legend.iter().enumerate().filter(|(_, (name, _))| !name.is_empty()).map(entry);
    html! {
        <div class="maps">
            { for heaps.iter().enumerate().map(heap) }
            if map.strips.iter().any(Option::is_some) {
                <div class="key">
                    { segments("Colour by", COLOURINGS.map(colouring)) }
                    <ul class="legend">{ for legend }</ul>
                </div>
            }
        </div>
    }
}

fn figures(heap: &CodeHeap) -> Html {
    let figure = |column: &Listed<CodeHeap>| {
        let value = value_cell(Some((column.value)(heap)?), column.look, 0);
        Some(
            html! { <span title={column.hint}>{ column.title.to_lowercase() }{ " " }<b>{ value }</b></span> },
        )
    };
    let meter = heap.used_bytes.zip(heap.reserved_bytes).map(|(used, reserved)| {
        let title = heap.peak_bytes.map(|peak| format!("At most {} were used", Bytes(peak)));
        html! {
            <span {title}>
                <meter aria-label="Used" value={used.to_string()} max={reserved.to_string()} />
                { "used " }<b>{ size(used) }</b>{ " of " }{ size(reserved) }
            </span>
        }
    });
    html! {
        <div class="facts">
            <h2 title={heap.blob_type.map(|blob_type| blob_type.keyword())}>{ heap.name() }</h2>
            { meter }
            if heap.used_bytes.is_none() {
                <span>{ "listed " }<b>{ bounded(heap.blob_bytes) }</b></span>
            }
            { for CodeHeap::on_the_page().into_iter().filter_map(figure) }
        </div>
    }
}
