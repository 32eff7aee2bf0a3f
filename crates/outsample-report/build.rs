//! Takes plotly.js from the `plotly` crate, whose Rust code and MathJax stay out of the binary.

use std::path::Path;
use std::{env, fs};

fn main() {
    let scripts = plotly::Plot::offline_js_sources();
    let plotly = (scripts.split("</script>"))
        .filter_map(|element| Some(element.split_once('>')?.1))
        .find(|script| script.starts_with("/**\n* plotly.js v"))
        .expect("the plotly crate bundles plotly.js");
    let folder = env::var_os("OUT_DIR").expect("cargo names a folder");
    fs::write(Path::new(&folder).join("plotly.js"), plotly).expect("cargo's folder is writable");
    println!("cargo::rerun-if-changed=build.rs");
}
