//! The page. It holds only the rows in view, and knows no file format: it asks the engine's worker.

mod app;
mod browser;
mod classes;
mod client;
mod code;
mod compare;
mod compiler;
mod crew;
mod dominators;
mod download;
mod export;
mod file_drop;
mod frame;
mod heap;
mod inspector;
mod loaders;
mod marks;
mod metaspace;
mod navigator;
mod outline_table;
mod overview;
mod palette;
mod query;
mod route;
mod share;
mod sorting;
mod start;
mod state;
mod summary;
mod timeline;
mod use_answer;
mod vm;
mod waste;
mod what_if;
mod widgets;

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has the element");
    yew::Renderer::<app::App>::with_root(root).render();
}

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
