//! The binary operators, each declared once with its symbol and its family. Every tier matches on these families
//! exhaustively, so a new operator does not compile until each has said what it does.

use zengl_bytecode::BinaryOperator;

/// What a binary operator does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// It works on integers if both sides are, and else on floats.
    Arithmetic(Arithmetic),
    /// It works on floats.
    Divide,
    /// It works on integers.
    Integer(Integer),
    /// It gives a truth.
    Comparison(Comparison),
    /// It gives the left side if that has this truth.
    Logic(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in `BinaryOperator`")]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in `BinaryOperator`")]
pub enum Integer {
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in `BinaryOperator`")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

macro_rules! operators {
    ($($operator:ident $symbol:literal => $operation:expr;)*) => {
        impl Operation {
            /// What `operator` does.
            #[inline(always)]
            pub const fn of(operator: BinaryOperator) -> Self {
                match operator { $(BinaryOperator::$operator => $operation,)* }
            }
        }

        /// As a script writes it.
        pub fn symbol(operator: BinaryOperator) -> &'static str {
            match operator { $(BinaryOperator::$operator => $symbol,)* }
        }
    };
}

operators! {
    Add "+" => Self::Arithmetic(Arithmetic::Add);
    AddAssign "+" => Self::Arithmetic(Arithmetic::Add);
    Subtract "-" => Self::Arithmetic(Arithmetic::Subtract);
    Multiply "*" => Self::Arithmetic(Arithmetic::Multiply);
    Divide "/" => Self::Divide;
    Remainder "%" => Self::Integer(Integer::Remainder);
    BitAnd "&" => Self::Integer(Integer::And);
    BitOr "|" => Self::Integer(Integer::Or);
    BitXor "^" => Self::Integer(Integer::Xor);
    ShiftLeft "<<" => Self::Integer(Integer::ShiftLeft);
    ShiftRight ">>" => Self::Integer(Integer::ShiftRight);
    Equal "==" => Self::Comparison(Comparison::Equal);
    NotEqual "!=" => Self::Comparison(Comparison::NotEqual);
    Less "<" => Self::Comparison(Comparison::Less);
    LessEqual "<=" => Self::Comparison(Comparison::LessEqual);
    Greater ">" => Self::Comparison(Comparison::Greater);
    GreaterEqual ">=" => Self::Comparison(Comparison::GreaterEqual);
    And "&&" => Self::Logic(false);
    Or "||" => Self::Logic(true);
}

impl Operation {
    /// `+`, which also joins texts and moves pointers.
    pub const ADD: Self = Self::Arithmetic(Arithmetic::Add);

    /// The comparison, if it is one.
    pub fn comparison(self) -> Option<Comparison> {
        if let Self::Comparison(comparison) = self { Some(comparison) } else { None }
    }
}

impl Comparison {
    /// Whether it is `==` or `!=`.
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    /// The comparison that says the same of the operands in the other order.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessEqual => Self::GreaterEqual,
            Self::Greater => Self::Less,
            Self::GreaterEqual => Self::LessEqual,
        }
    }

    #[inline(always)]
    pub(crate) fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::LessEqual => a <= b,
            Self::Greater => a > b,
            Self::GreaterEqual => a >= b,
        }
    }
}
