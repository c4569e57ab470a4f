//! What a place in a half-written text is inside. The lexer cannot say, since it drops a string that is never closed.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Code,
    Comment,
    /// A string, by its opening quote.
    Text(usize),
    /// A quoted path, by its `@`.
    Path(usize),
}

pub(super) struct Surroundings {
    pub place: Place,
    /// What would close each bracket and string that is open, outermost first, and where that opened.
    open: Vec<(char, usize)>,
}

impl Surroundings {
    pub fn at(text: &str, offset: usize) -> Surroundings {
        let (mut open, mut at, text) = (Vec::<(char, usize)>::new(), 0, &text[..offset]);
        let is_path = |quote: usize| text[..quote].ends_with('@');
        while let Some(character) = text[at..].chars().next() {
            let (rest, start) = (&text[at..], at);
            at += character.len_utf8();
            let quote = open.last().filter(|(closer, _)| *closer == '"').map(|&(_, quote)| quote);
            match (character, quote) {
                // No string goes past the end of its line.
                ('\n', _) => open.truncate(open.iter().position(|&(closer, _)| closer == '"').unwrap_or(open.len())),
                ('"', Some(_)) => _ = open.pop(),
                ('\\', Some(_)) => at += usize::from(text[at..].starts_with(['"', '\\'])),
                ('{', Some(_)) if rest.starts_with("{{") => at += 1,
                ('{', Some(quote)) if !is_path(quote) => open.push(('}', start)),
                (_, Some(_)) => {}
                ('/', _) if rest.starts_with("//") || rest.starts_with("/*") => {
                    let (end, kept) = if rest.starts_with("//") { ("\n", 0) } else { ("*/", 2) };
                    let Some(length) = rest[2..].find(end) else { return Surroundings { place: Place::Comment, open } };
                    at = start + 2 + length + kept;
                }
                ('"', _) => open.push(('"', start)),
                ('(', _) => open.push((')', start)),
                ('[', _) => open.push((']', start)),
                ('{', _) => open.push(('}', start)),
                (')' | ']', _) => _ = open.pop_if(|(closer, _)| *closer == character),
                ('}', _) => open.truncate(open.iter().rposition(|&(closer, _)| closer == '}').unwrap_or(0)),
                _ => {}
            }
        }
        let place = match open.last() {
            Some(&('"', quote)) if is_path(quote) => Place::Path(quote - 1),
            Some(&('"', quote)) => Place::Text(quote),
            _ => Place::Code,
        };
        Surroundings { place, open }
    }

    /// What closes the strings and brackets of the statement, innermost first.
    pub fn closers(&self) -> String {
        let inner = (0..self.open.len()).rev().take_while(|&position| !self.is_block(position));
        inner.map(|position| self.open[position].0).collect()
    }

    /// How many of the open blocks start at an offset or after it.
    pub fn blocks_since(&self, offset: usize) -> usize {
        (0..self.open.len()).filter(|&position| self.is_block(position) && self.open[position].1 >= offset).count()
    }

    fn is_block(&self, position: usize) -> bool {
        self.open[position].0 == '}' && self.open[..position].last().is_none_or(|&(outer, _)| outer != '"')
    }
}
