//! Tables of figures.

use askama::Template;
use outsample::printable;

#[derive(Template, Default)]
#[template(path = "table.html")]
pub(crate) struct Table {
    pub(crate) name: &'static str,
    pub(crate) title: String,
    pub(crate) in_sample: bool,
    /// Whether it scrolls, under a search box.
    pub(crate) is_long: bool,
    pub(crate) is_sortable: bool,
    pub(crate) header: Vec<Cell>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub(crate) text: String,
    /// The names of its styles.
    pub(crate) class: String,
    /// What to sort by, if not the text.
    pub(crate) value: Option<f64>,
    /// The colour of the model that it names.
    pub(crate) swatch: Option<&'static str>,
    pub(crate) warning: Option<&'static str>,
    /// The pane that a click on it shows.
    pub(crate) pane: Option<usize>,
}

impl Table {
    pub(crate) fn new(name: &'static str, title: impl Into<String>) -> Self {
        Table { name, title: title.into(), ..Table::default() }
    }

    /// Adds a column, with a cell for each of `items`. Its header takes after its first cell.
    pub(crate) fn column<T, C: Into<Cell>>(
        mut self,
        header: impl Into<Cell>,
        items: impl IntoIterator<Item = T>,
        cell: impl Fn(T) -> C,
    ) -> Self {
        let cells: Vec<Cell> = items.into_iter().map(|item| cell(item).into()).collect();
        let is_words = cells.first().is_some_and(|cell| cell.class.contains(WORDS));
        self.header.push(if is_words { header.into().styled(WORDS) } else { header.into() });
        self.rows.resize(cells.len(), Vec::new());
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        self
    }
}

const WORDS: &str = "words";

impl Cell {
    /// Words, which stand to the left.
    pub(crate) fn words(text: &str) -> Self {
        Cell::from(text).styled(WORDS)
    }

    /// A figure that a table can be sorted by.
    pub(crate) fn figure(value: f64, spell: impl Fn(f64) -> String) -> Self {
        Cell { value: Some(value), ..spell(value).into() }
    }

    /// A score that is good above zero.
    pub(crate) fn score(value: f64, decimals: usize) -> Self {
        let cell = Cell::figure(value, |it| crate::text::signed(it, decimals));
        if value > 0.0 { cell.styled("good") } else { cell }
    }

    /// A whole percentage.
    pub(crate) fn share(value: f64) -> Self {
        Cell::figure(value, |it| crate::text::percent(it, 0))
    }

    pub(crate) fn in_sample(self) -> Self {
        self.styled("hindsight")
    }

    pub(crate) fn styled(mut self, class: &str) -> Self {
        self.class += if self.class.is_empty() { "" } else { " " };
        self.class += class;
        self
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Cell { text: printable(text).into(), ..Cell::default() }
    }
}
