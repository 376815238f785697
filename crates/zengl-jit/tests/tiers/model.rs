//! Arrays and maps against a plain model: a list of keys and values, in the order in which a walk visits them.

use std::fmt::Write;

use fastrand::Rng;
use zengl_vm::Limits;

use crate::random::seeds;
use crate::tier::agreed;

const DRIVER: &str = "
use builtin, list;
links = [];
fun apply(c, step)
    global links;
    [what, key, value] = step;
    switch(what)
    case 'set': c[key] = value; break;
    case 'unset': unset(&c[key]); break;
    case 'remove': print listRemove(c, key); break;
    case 'insert': listInsert(c, key, value); break;
    case 'read': print [c[key]], bltCount(c); break;
    case 'link': links[0] = &c[key]; break;
    case 'through': links[0] = value; break;
    case 'walk':
        turn = 0;
        for(k, v in c)
            print [k, v];
            if(turn < bltCount(value)) apply(c, value[turn++]); endif
        endfor
    endswitch
endfun
";

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Map,
    Keyed,
    Sparse,
    List,
}

struct Model {
    container: Container,
    random: Rng,
    /// Keys are as a script writes them. Those of a list are not used.
    entries: Vec<(String, u32)>,
    key_count: u64,
    linked: Option<String>,
    /// Where the walk that is under way goes on, and for a sparse array the last index that it has seen.
    walk: Option<(usize, u64)>,
    output: String,
}

impl Model {
    fn key(&mut self) -> String {
        let n = self.random.u64(0..self.key_count);
        match (self.container, n % 4) {
            (Container::List, _) if n < 2 => "0".into(),
            (Container::List, _) => self.random.usize(0..self.entries.len().max(1)).to_string(),
            (Container::Keyed, _) | (Container::Map, 0) => format!("'{}'", n + 1),
            (Container::Map, 1) => format!("{}.5", n),
            (Container::Map, 2) => format!("-{}", n << 33),
            (Container::Sparse, 0) if self.key_count.is_multiple_of(2) => (n << 50).to_string(),
            _ => n.to_string(),
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        match self.container {
            Container::List => key.parse().ok().filter(|&index| index < self.entries.len()),
            _ => self.entries.iter().position(|(known, _)| known == key),
        }
    }

    fn insert(&mut self, position: usize, key: &str, value: u32) {
        self.entries.insert(position, (key.into(), value));
        if let Some((next, last)) = &mut self.walk {
            let is_passed = self.container == Container::Sparse && key.parse::<u64>().unwrap() <= *last;
            *next += usize::from(position < *next || is_passed);
        }
    }

    fn set(&mut self, key: &str, value: u32) {
        let index = |key: &str| key.parse::<u64>().ok().filter(|_| self.container == Container::Sparse);
        match self.position(key) {
            Some(position) => self.entries[position].1 = value,
            None => {
                self.insert(self.entries.partition_point(|(known, _)| index(known) <= index(key)), key, value)
            }
        }
    }

    fn remove(&mut self, position: usize) -> u32 {
        if let Some((next, _)) = &mut self.walk {
            *next -= usize::from(position < *next);
        }
        self.entries.remove(position).1
    }

    /// Takes a random step, and gives it as the driver wants it.
    fn step(&mut self) -> String {
        let (key, value) = (self.key(), self.random.u32(1..1000));
        let (found, is_list) = (self.position(&key), self.container == Container::List);
        // A key that `listRemove` frees may go to an element that a walk has passed.
        let removes = self.container != Container::Sparse
            && (self.container != Container::Keyed || self.walk.is_none());
        let what = match (self.random.usize(0..40), found) {
            (0, _) if self.walk.is_none() => return self.walk(),
            (1..=3, Some(_)) if !is_list => {
                self.linked = Some(key.clone());
                "link"
            }
            (4..=6, _) if let Some(linked) = self.linked.clone() => {
                self.set(&linked, value);
                "through"
            }
            (7..=12, Some(position)) if removes => {
                let removed = self.remove(position);
                writeln!(self.output, "{removed}").unwrap();
                "remove"
            }
            (7..=19, Some(position)) if !is_list => {
                self.remove(position);
                "unset"
            }
            (13..=22, _) if is_list => {
                self.insert(found.unwrap_or(0), &key, value);
                "insert"
            }
            (20..=34, _) => {
                self.set(&key, value);
                "set"
            }
            _ => {
                let held = found.map_or("null".into(), |position| self.entries[position].1.to_string());
                writeln!(self.output, "[{held}] {}", self.entries.len()).unwrap();
                "read"
            }
        };
        format!("['{what}', {key}, {value}]")
    }

    fn walk(&mut self) -> String {
        let (mut steps, most) = (Vec::new(), self.random.usize(0..60));
        let mut next = 0;
        while let Some((key, value)) = self.entries.get(next).cloned() {
            let key = if self.container == Container::List { next.to_string() } else { key };
            writeln!(self.output, "[{key}, {value}]").unwrap();
            self.walk = Some((next + 1, key.parse().unwrap_or(0)));
            if steps.len() < most {
                steps.push(self.step());
            }
            next = self.walk.take().unwrap().0;
        }
        format!("['walk', 0, [{}]]", steps.join(", "))
    }
}

#[test]
fn arrays_and_maps_do_what_the_model_does() {
    for seed in seeds(32) {
        let container =
            [Container::Map, Container::Keyed, Container::Sparse, Container::List][seed as usize % 4];
        let mut random = Rng::with_seed(seed);
        let key_count = (1 << random.u32(2..9)) + seed / 4 % 2;
        let mut model = Model {
            container,
            random,
            entries: Vec::new(),
            key_count,
            linked: None,
            walk: None,
            output: String::new(),
        };
        let steps: Vec<String> = (0..600).map(|_| model.step()).collect();
        let new = if container == Container::Map { "{}" } else { "[]" };
        let script =
            format!("{DRIVER}c = {new};\nfor(step in [{}]) apply(c, step); endfor", steps.join(",\n"));
        let (run, _) = agreed(&format!("model{seed}.zl"), &script, &Limits::default());
        assert_eq!((run.ending, String::from_utf8(run.output).unwrap()), (None, model.output), "seed {seed}");
    }
}
