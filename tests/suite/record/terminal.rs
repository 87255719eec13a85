//! What a terminal would show of some output. It knows only what the status line uses.

pub const ROWS: usize = 8;
pub const COLUMNS: usize = 100;

#[derive(Clone, Copy, Default)]
struct Cursor {
    row: usize,
    column: usize,
}

pub struct Terminal {
    /// The rows that have scrolled off the top.
    history: Vec<Vec<char>>,
    rows: Vec<Vec<char>>,
    cursor: Cursor,
    saved_cursor: Cursor,
    last_scrolling_row: usize,
}

impl Terminal {
    pub fn after(output: &str) -> Self {
        let mut terminal = Self {
            history: Vec::new(),
            rows: vec![Vec::new(); ROWS],
            cursor: Cursor::default(),
            saved_cursor: Cursor::default(),
            last_scrolling_row: ROWS - 1,
        };

        let mut letters = output.chars();
        while let Some(letter) = letters.next() {
            match letter {
                '\r' => terminal.cursor.column = 0,
                '\n' => terminal.move_down(),
                '\x1b' => terminal.escape(&mut letters),
                _ => terminal.print(letter),
            }
        }
        terminal
    }

    pub fn last_row(&self) -> String {
        self.rows[ROWS - 1].iter().collect()
    }

    /// The lines that are not empty, with those that have scrolled away.
    pub fn lines(&self) -> Vec<String> {
        let rows = self.history.iter().chain(&self.rows);
        let written = rows.filter(|row| !row.is_empty());
        written.map(|row| row.iter().collect()).collect()
    }

    pub fn is_clean(&self) -> bool {
        let has_status = self.lines().iter().any(|line| line.contains(" | "));
        self.last_scrolling_row == ROWS - 1 && !has_status
    }

    fn print(&mut self, letter: char) {
        let row = &mut self.rows[self.cursor.row];
        row.resize(row.len().max(self.cursor.column + 1), ' ');
        row[self.cursor.column] = letter;
        self.cursor.column += 1;
    }

    fn move_down(&mut self) {
        if self.cursor.row == self.last_scrolling_row {
            self.history.push(self.rows.remove(0));
            self.rows.insert(self.last_scrolling_row, Vec::new());
        } else {
            self.cursor.row = (self.cursor.row + 1).min(ROWS - 1);
        }
    }

    /// The output may end within a sequence, while it is being written.
    fn escape(&mut self, letters: &mut impl Iterator<Item = char>) {
        match letters.next() {
            Some('7') => self.saved_cursor = self.cursor,
            Some('8') => self.cursor = self.saved_cursor,
            Some('D') => self.move_down(),
            Some('[') => {
                let mut parameters = String::new();
                for letter in letters {
                    if letter.is_alphabetic() {
                        return self.control(&parameters, letter);
                    }
                    parameters.push(letter);
                }
            }
            Some(other) => panic!("unknown escape {other:?}"),
            None => {}
        }
    }

    fn control(&mut self, parameters: &str, command: char) {
        let numbers: Vec<usize> = parameters.split(';').flat_map(str::parse).collect();
        let Cursor { row, column } = self.cursor;

        match (command, &numbers[..]) {
            ('m', _) => {}
            ('A', []) => self.cursor.row = row.saturating_sub(1),
            ('H', [row, column]) => {
                self.cursor.row = row - 1;
                self.cursor.column = column - 1;
            }
            ('K', [2]) => self.rows[row].clear(),
            ('J', []) => {
                self.rows[row].truncate(column);
                self.rows[row + 1..].fill(Vec::new());
            }
            ('r', [] | [1, _]) => {
                self.last_scrolling_row = numbers.last().unwrap_or(&ROWS) - 1;
                self.cursor = Cursor::default();
            }
            _ => panic!("unknown control {parameters}{command}"),
        }
    }
}
