package script

// op names a token and the node that is made from it.
type op uint8

// The parser relies on the order within each group.
const (
	opEnd op = iota
	opLiteral
	opName
	opBadData // of a fault: a NaN where a truth is wanted
	opOpen
	opClose
	opColon
	opSemicolon
	opComma
	opEndList

	opList // as a token, also the start of an index
	opField
	opIndex
	opCall
	opArgument // of a call or a list: the expression in a, and the next argument in c
	opEach     // x in a: b
	opItem     // that x

	opNot
	opComplement
	opNegate
	opChoose
	opOr
	opAnd
	opBitOr
	opBitXor
	opBitAnd
	opConcat

	opAdd
	opSubtract
	opMultiply
	opDivide

	opEqual
	opNotEqual
	opLess
	opGreater
	opLessEqual
	opGreaterEqual

	opCreate
	opAssign
	opAddTo
	opSubtractFrom
	opMultiplyBy
	opDivideBy

	opCount
)

// How tightly infix operators bind, loosest first.
const (
	levelAssign = iota + 1
	levelChoose
	levelOr
	levelAnd
	levelCompare
	levelBitOr
	levelBitAnd
	levelSum
	levelProduct
	levelPrefix
)

// operators gives each symbol its spelling and, if it is infix, its level.
var operators = [opCount]struct {
	text  string
	level int
}{
	opOpen: {"(", 0}, opClose: {")", 0}, opColon: {":", 0}, opSemicolon: {";", 0},
	opList: {"[", 0}, opEndList: {"]", 0}, opComma: {",", 0},
	opNot: {"!", 0}, opComplement: {"~", 0},

	opCreate: {":=", levelAssign}, opAssign: {"=", levelAssign},
	opAddTo: {"+=", levelAssign}, opSubtractFrom: {"-=", levelAssign},
	opMultiplyBy: {"*=", levelAssign}, opDivideBy: {"/=", levelAssign},

	opChoose: {"?", levelChoose}, opOr: {"||", levelOr}, opAnd: {"&&", levelAnd},

	opEqual: {"==", levelCompare}, opNotEqual: {"!=", levelCompare},
	opLess: {"<", levelCompare}, opLessEqual: {"<=", levelCompare},
	opGreater: {">", levelCompare}, opGreaterEqual: {">=", levelCompare},

	opBitOr: {"|", levelBitOr}, opBitXor: {"^", levelBitOr}, opBitAnd: {"&", levelBitAnd},
	opAdd: {"+", levelSum}, opSubtract: {"-", levelSum}, opConcat: {"..", levelSum},
	opMultiply: {"*", levelProduct}, opDivide: {"/", levelProduct},
}

func (o op) reaches() bool  { return o >= opList && o <= opItem }
func (o op) compares() bool { return o >= opEqual && o <= opGreaterEqual }
func (o op) assigns() bool  { return o >= opCreate }
