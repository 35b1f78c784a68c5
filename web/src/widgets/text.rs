//! Names, sizes and messages, shown the same way everywhere.

use hg_protocol::{Bytes, Method, Plural, RetainedSize, Share, Size, printable, without_package};
use yew::prelude::*;

pub(crate) fn size(bytes: u64) -> Html {
    html! { <span title={Plural(bytes, "byte").to_string()}>{ Bytes(bytes).to_string() }</span> }
}

pub(crate) fn bounded(size: Size) -> Html {
    let title = size.known().map(|size| format!("{}{}", size.bound.mark(), Plural(size.bytes, "byte")));
    html! { <span {title}>{ size.to_string() }</span> }
}

pub(crate) fn retained(size: RetainedSize) -> Html {
    let mark = if size.is_bound { "≥ " } else { "" };
    let bound = if size.is_bound { "at least " } else { "" };
    let title = format!("{bound}{} in {}", Plural(size.bytes, "byte"), Plural(size.objects, "object"));
    html! { <span {title}>{ format!("{mark}{}", Bytes(size.bytes)) }</span> }
}

pub(crate) fn share(part: u64, whole: u64) -> String {
    Share(part, whole).to_string()
}

/// Drawn as SVG, since the content security policy forbids a style attribute.
pub(crate) fn bar(value: u64, most: u64) -> Html {
    let thousandths = (u128::from(value) * 1000).div_ceil(most.max(1).into());
    html! {
        <svg class="bar" viewBox="0 0 1000 1" preserveAspectRatio="none" aria-hidden="true">
            <rect width={thousandths.to_string()} height="1" />
        </svg>
    }
}

/// The package is dimmed, and is the first to go when there is no room.
pub(crate) fn class_name(name: &str) -> Html {
    let name = printable(name);
    dimmed_package(&name, name.rfind('.').map_or(0, |dot| dot + 1))
}

fn dimmed_package(name: &str, package_bytes: usize) -> Html {
    let (package, simple) = name.split_at(package_bytes);
    html! {
        <span class="class-name" title={name.to_string()}>
            <bdi><span class="quiet">{ package }</span>{ simple }</bdi>
        </span>
    }
}

/// The package is dimmed, and is the first to go when there is no room.
pub(crate) fn method_name(method: &Method) -> Html {
    let class = method.class();
    let (package, simple) = class.split_at(class.rfind('.').map_or(0, |dot| dot + 1));
    let name = format!("{simple}{}{}", if class.is_empty() { "" } else { "." }, method.name());
    html! {
        <span class="method" title={printable(method.as_str()).to_string()}>
            <span class="quiet package">{ &*printable(package) }</span>
            <span>{ &*printable(&name) }</span>
            <span class="quiet parameters">{ &*printable(&method.parameters()) }</span>
        </span>
    }
}

/// A method or field with its class, as `shop.Cart.add`. The package is the first to go.
pub(crate) fn member_name(name: &str) -> Html {
    let name = printable(name);
    dimmed_package(&name, name.len() - without_package(&name).len())
}

/// An entry of a description list, or nothing if there is no value.
pub(crate) fn fact(title: &'static str, value: Option<impl Into<Html>>) -> Html {
    value.map(|value| html! { <div><dt>{ title }</dt><dd>{ value.into() }</dd></div> }).unwrap_or_default()
}

/// A message, with what is between backticks set as code.
pub(crate) fn prose(message: &str) -> Html {
    let part = |(number, part): (usize, &str)| {
        if number % 2 == 1 {
            html! { <code>{ part }</code> }
        } else {
            html! { { part } }
        }
    };
    printable(message).split('`').enumerate().map(part).collect()
}
