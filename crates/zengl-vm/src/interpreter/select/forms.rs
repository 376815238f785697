//! The table of quickened handlers.

use zengl_bytecode::BinaryOperator::*;

use crate::interpreter::fast_paths::*;
use crate::interpreter::threaded::Handler;

/// Declares every form of quickened handler. A head and any tail or head after it make one *superinstruction*:
/// dispatch costs more than most ops do.
macro_rules! forms {
    (heads $heads:tt tails $tails:tt singles $singles:tt) => {
        forms!(@enum $heads $tails $singles);
        forms!(@pairs $heads $heads $tails);
    };
    (@enum $({$($form:ident = $path:ty;)*})*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(in crate::interpreter) enum Form { $($($form,)*)* }

        pub(super) fn single(form: Form) -> Handler {
            match form { $($(Form::$form => <Then<$path>>::go,)*)* }
        }
    };
    (@pairs {$($head:ident = $first:ty;)*} $({$($form:ident = $path:ty;)*})*) => {
        pub(super) fn pair(first: Form, second: Form) -> Option<Handler> {
            fn after<First: FastPath>(second: Form) -> Option<Handler> {
                match second {
                    $($(Form::$form => Some(<Then<First, Then<$path>>>::go),)*)*
                    _ => None,
                }
            }
            match first {
                $(Form::$head => after::<$first>(second),)*
                _ => None,
            }
        }
    };
}

type Operate<B, const OPERATOR: u8> = Numeric<R<1>, B, OPERATOR>;
type Test<B, const OPERATOR: u8, const WHEN: bool> = Compare<R<1>, B, OPERATOR, WHEN>;

forms! {
    heads {
        Move = Move<R<1>>;
        MoveConst = Move<K<1>>;
        LoadGlobal = LoadGlobal;
        Add = Operate<R<2>, { code(Add) }>;
        AddInt = Operate<Int, { code(Add) }>;
        Subtract = Operate<R<2>, { code(Subtract) }>;
        Multiply = Operate<R<2>, { code(Multiply) }>;
        MultiplyInt = Operate<Int, { code(Multiply) }>;
        MultiplyFloat = Operate<Float, { code(Multiply) }>;
        Divide = Operate<R<2>, { code(Divide) }>;
        RemainderInt = Operate<Int, { code(Remainder) }>;
        Get = Get<R<2>>;
        GetSmall = Get<Small<2>>;
        GetField = GetField;
        Set = Set<R<1>, R<2>>;
        SetConst = Set<R<1>, K<2>>;
        SetSmall = Set<Small<1>, R<2>>;
    }
    tails {
        StoreGlobal = StoreGlobal<R<1>>;
        SetField = SetField;
        AndInt = Operate<Int, { code(BitAnd) }>;
        Xor = Operate<R<2>, { code(BitXor) }>;
        IfLess = Test<R<0>, { code(Less) }, true>;
        UnlessLess = Test<R<0>, { code(Less) }, false>;
        IfAtMost = Test<R<0>, { code(LessEqual) }, true>;
        UnlessAtMost = Test<R<0>, { code(LessEqual) }, false>;
        IfEqual = Test<R<0>, { code(Equal) }, true>;
        UnlessEqual = Test<R<0>, { code(Equal) }, false>;
        IfLessInt = CompareInts<{ code(Less) }, true>;
        UnlessLessInt = CompareInts<{ code(Less) }, false>;
        IfAtMostInt = CompareInts<{ code(LessEqual) }, true>;
        UnlessAtMostInt = CompareInts<{ code(LessEqual) }, false>;
        IfEqualInt = Test<Int, { code(Equal) }, true>;
        UnlessEqualInt = Test<Int, { code(Equal) }, false>;
        IfGreaterConst = Test<K<0>, { code(Greater) }, true>;
        IfText = IsText<true>;
        UnlessText = IsText<false>;
        IfTrue = Truth<true>;
        UnlessTrue = Truth<false>;
        Jump = Jump;
        Switch = Switch;
        Call = Call<false>;
        Return = Return<R<1>>;
    }
    singles {
        Clear = Clear;
        StoreGlobalConst = StoreGlobal<K<1>>;
        Not = Not;
        Stride = Stride;
        CallShort = CallShort;
        Container = Container<false>;
        ContainerGlobal = Container<true>;
        LoadThrough = LoadThrough<false>;
        LoadThroughGlobal = LoadThrough<true>;
        StoreThrough = StoreThrough<false>;
        StoreThroughGlobal = StoreThrough<true>;
        AddFloat = Operate<Float, { code(Add) }>;
        SubtractFrom = Numeric<K<1>, R<2>, { code(Subtract) }>;
        DivideByConst = Operate<K<2>, { code(Divide) }>;
        DivideConst = Numeric<K<1>, R<2>, { code(Divide) }>;
        Remainder = Operate<R<2>, { code(Remainder) }>;
        And = Operate<R<2>, { code(BitAnd) }>;
        Or = Operate<R<2>, { code(BitOr) }>;
        OrInt = Operate<Int, { code(BitOr) }>;
        XorInt = Operate<Int, { code(BitXor) }>;
        ShiftLeft = Operate<R<2>, { code(ShiftLeft) }>;
        ShiftLeftInt = Operate<Int, { code(ShiftLeft) }>;
        ShiftIntLeft = Numeric<Int, R<2>, { code(ShiftLeft) }>;
        ShiftRight = Operate<R<2>, { code(ShiftRight) }>;
        ShiftRightInt = Operate<Int, { code(ShiftRight) }>;
        IfLessConst = Test<K<0>, { code(Less) }, true>;
        UnlessLessConst = Test<K<0>, { code(Less) }, false>;
        UnlessGreaterConst = Test<K<0>, { code(Greater) }, false>;
        IfAtLeastConst = Test<K<0>, { code(GreaterEqual) }, true>;
        UnlessAtLeastConst = Test<K<0>, { code(GreaterEqual) }, false>;
        IfAtMostConst = Test<K<0>, { code(LessEqual) }, true>;
        UnlessAtMostConst = Test<K<0>, { code(LessEqual) }, false>;
        CompareValues = CompareValues<R<0>, false>;
        CompareToConst = CompareValues<K<0>, true>;
        Binary = Binary<R<1>, R<2>>;
        BinaryConst = Binary<R<1>, K<2>>;
        ConstBinary = Binary<K<1>, R<2>>;
        Concat = Concat<R<1>, R<2>>;
        ConcatConst = Concat<R<1>, K<2>>;
        ConstConcat = Concat<K<1>, R<2>>;
        IfNext = IterNext<true>;
        UnlessNext = IterNext<false>;
        IterKey = IterKey;
        IterValue = IterValue;
        IterAdvance = IterAdvance;
        IterCharacter = IterCharacter;
        IfNull = Null<true>;
        UnlessNull = Null<false>;
        Show = Show;
        NewMap = NewMap;
        Extend = Extend<R<2>>;
        ExtendConst = Extend<K<2>>;
        Descend = Descend<R<2>>;
        DescendSmall = Descend<Small<2>>;
        SetSmallConst = Set<Small<1>, K<2>>;
        Append = Append<R<2>>;
        AppendConst = Append<K<2>>;
        GetByName = GetByName;
        SetByName = SetByName;
        DescendField = DescendField;
        DescendByName = DescendByName;
        Count = Count;
        Comparison = Comparison<R<2>, false>;
        ComparisonToConst = Comparison<K<2>, true>;
        Character = Character;
        IterStart = IterStart;
        UnlessListLoop = UnlessListLoop;
        AccessAny = AccessAny;
        UnaryAny = UnaryAny;
        IfSame = Same<R<0>, true>;
        UnlessSame = Same<R<0>, false>;
        GetAny = GetAny;
        DescendAny = DescendAny;
        GetConstKey = GetConst;
        SetAny = SetAny<R<2>>;
        SetAnyConst = SetAny<K<2>>;
        SetConstKey = SetConst;
        ElementAddress = ElementAddress<R<2>>;
        GetMember = GetMember<R<2>>;
        GetFirstMember = GetMember<Small<2>>;
        SetMember = SetMember<R<1>>;
        SetFirstMember = SetMember<Small<1>>;
        GetByte = GetScalar<R<2>, 0>;
        GetFirstByte = GetScalar<Small<2>, 0>;
        SetByte = SetScalar<R<1>, 0>;
        SetFirstByte = SetScalar<Small<1>, 0>;
        GetInt = GetScalar<R<2>, 1>;
        GetFirstInt = GetScalar<Small<2>, 1>;
        SetInt = SetScalar<R<1>, 1>;
        SetFirstInt = SetScalar<Small<1>, 1>;
        GetLong = GetScalar<R<2>, 2>;
        GetFirstLong = GetScalar<Small<2>, 2>;
        SetLong = SetScalar<R<1>, 2>;
        SetFirstLong = SetScalar<Small<1>, 2>;
        GetDouble = GetScalar<R<2>, 3>;
        GetFirstDouble = GetScalar<Small<2>, 3>;
        SetDouble = SetScalar<R<1>, 3>;
        SetFirstDouble = SetScalar<Small<1>, 3>;
        CallFromTopLevel = Call<true>;
        ReturnConst = Return<K<1>>;
        NewArray = NewArray;
        NewRecord = NewRecord;
        NewInstance = NewInstance;
        NewClosure = NewClosure;
        Captures = Captures;
        Unpack = Unpack;
        CallCached = CallCached<false>;
        CallCachedFromTopLevel = CallCached<true>;
        CallAny = CallAny;
        CallModule = CallModule;
        Print = Print;
    }
}
