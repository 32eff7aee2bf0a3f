//! The commands and studies that the README and the manual show.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| root.join(name)));
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The demo, and its data under every name that the manual makes up.
fn reader_s_folder() -> Folder {
    let folder = Folder::with_demo();
    let prices = folder.read("simulated_prices.csv");
    let headed = |header: &str| prices.replacen("TREND,WALK", header, 1);
    folder.write("prices.csv", headed("Close,Open"));
    folder.write("spy.csv", headed("Adj Close,Open"));
    folder.write("rates.csv", headed("rate,spread"));
    let market = folder.read("simulated_market.csv");
    folder.write("CPIAUCSL.csv", market.replacen("bill_rate", "CPIAUCSL", 1));
    let lines = prices.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let wide: Vec<String> = lines
        .skip(1)
        .take(900)
        .map(|it| [it[0], it[1], it[2], it[1], it[2], it[1], it[2]].join(","))
        .collect();
    folder.write("wide.csv", format!("date,SPY,VGT,VCR,DP,EP,VIX\n{}", wide.join("\n")));
    folder
}

#[test]
fn every_command_runs() {
    let folder = reader_s_folder();
    let book =
        format!("{}/../outsample-io/tests/it/read/files/1904.xlsx", env!("CARGO_MANIFEST_DIR"));
    let mut ran = 0;
    for (path, page) in pages() {
        for block in blocks(&page, "sh") {
            match block.contains("outsample init") {
                true => drop(fs::remove_file(folder.path("study.toml"))),
                false => folder.write(
                    "study.toml",
                    folder.read("momentum.toml") + "[calendar]\nfrom = 2021-01-01\n",
                ),
            }
            for line in block.replace("\\\n", " ").lines().filter(|it| it.starts_with("outsample "))
            {
                // No browser is opened, and the sheet is whichever the sample workbook has.
                let line = line
                    .replace(" --open", "")
                    .replace("book.xlsx --sheet Monthly", &book)
                    .replace("9999", "99");
                let output =
                    folder.command("sh", &["-c", &line.replacen("outsample", PROGRAM, 1)]).output();
                let Ran { code, stderr, .. } = output.unwrap().into();
                assert_eq!(code, Some(0), "{}: {line}\n{stderr}", path.display());
                ran += 1;
            }
        }
    }
    assert!(ran > 20, "{ran}");
}

#[test]
fn the_study_that_each_page_builds_up_runs() {
    let (folder, mut ran) = (reader_s_folder(), 0);
    for (path, page) in pages() {
        let mut study = blocks(&page, "toml").collect::<String>();
        if study.is_empty() {
            continue;
        } else if !study.contains("[[data]]") {
            study = format!(
                "target = 'future_return(SPY, 1)'\ndata.path = 'wide.csv'\ncalendar.to = 2015-06-30\n{study}"
            );
        }
        folder.write("page.toml", study);
        let Ran { code, stderr, .. } = folder.run(&["run", "page.toml", "--write", "none"]);
        assert_eq!(code, Some(0), "{}\n{stderr}", path.display());
        ran += 1;
    }
    assert!(ran > 5, "{ran}");
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).collect::<String>();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { path.clone() } else { path.with_file_name("").join(file) };
            let has_heading =
                |text: String| text.lines().any(|it| it.starts_with('#') && anchor(it) == heading);
            let is_whole = if heading.is_empty() {
                target.exists()
            } else {
                fs::read_to_string(target).is_ok_and(has_heading)
            };
            assert!(is_whole, "{}: {link}", path.display());
        }
    }
}
