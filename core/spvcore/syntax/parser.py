"""Parses a statement's tokens into an `InstructionTemplate`. Errors are recorded on the template, and never raised."""

from ..grammar import (
    CORE,
    EXTENDED_SET_NAMES,
    InstructionSet,
    InstructionSpec,
    Op,
    OperandSpec,
    get_core_set,
    get_extended_set,
)
from ..support.diagnostics import Code, FixHint
from ..support.messages import add_article, find_closest_match, format_suggestion
from . import codes
from .codes import describe_token
from .expected_operands import EXTENDED_OPS, SPEC_CONSTANT_OPERATIONS, ExpectedOperands, get_number_type
from .lexer import is_string, is_unterminated
from .numbers import LiteralError, NumberType, parse_immediate, parse_number
from .raw_words import RawWordParser
from .strings import encode_string, parse_string
from .templates import ID_PLACEHOLDER, InstructionTemplate, OperandContext, ParsedOperand, SyntaxDiagnostic
from .unknown_names import describe_unknown_name, suggest_known_name

MAX_WORD_COUNT = 0xFFFF

# By opcode, the index of the operand that supplies the context, counting the result type and result.
_CONTEXT_OPERAND = {Op.Constant: 0, Op.SpecConstant: 0, Op.Switch: 0} | dict.fromkeys(EXTENDED_OPS, 2)

_RESULT = ParsedOperand(OperandSpec(CORE.get_kind("IdResult"), ""), 0, id_index=0)

_ParsedLiteral = tuple[object, tuple[int, ...]]


class _ParseError(Exception):
    def __init__(self, code: Code, message: str, suggestion: str | None = None, *, is_fatal: bool = False) -> None:
        self.code = code
        self.message = message + format_suggestion(suggestion)
        self.fix_hint = FixHint("replace", suggestion) if suggestion else None
        self.is_fatal = is_fatal
        """Whether the remaining operands cannot be parsed."""


def parse_instruction(
    tokens: tuple[str, ...], context: OperandContext = None, resolved_words: frozenset[int] = frozenset()
) -> tuple[InstructionTemplate, int]:
    """Parse the first instruction in `tokens`, and return its template and token count.

    Any remaining tokens are raw words of the next one. `resolved_words` becomes `InstructionTemplate.resolved_words`.
    """
    parser = _Parser(tokens, context)
    parser.template.resolved_words = resolved_words
    parser.parse_tokens()
    parser.template.tokens = tokens[: parser.index]
    return parser.template, parser.index


def reparse_with_context(template: InstructionTemplate, context: OperandContext) -> InstructionTemplate:
    """Return the variant of `template` for `context`, which is its literal type or extended instruction set."""
    variants = template.variants
    if context not in variants:
        variants[context] = parse_instruction(template.tokens, context, template.resolved_words)[0]
        variants[context].variants = variants
        variants[context].context_id_index = template.context_id_index
    return variants[context]


class _Parser:
    def __init__(self, tokens: tuple[str, ...], context: OperandContext) -> None:
        self.template = InstructionTemplate(tokens)
        self.tokens = tokens
        self.context = context
        self.opcodes = get_core_set().by_name
        self.index = 0
        self.id_count = 0

    def parse_tokens(self) -> None:
        template, tokens = self.template, self.tokens
        if tokens[0].startswith("!") or tokens[0] == "OpUnknown":
            self.index = RawWordParser(template, self.context).parse_instruction()
        elif instruction := self._parse_result_and_opcode():
            self._parse_operands(instruction)
        if len(template.encoding) > MAX_WORD_COUNT and not template.is_malformed:
            message = f"{template.op} has {len(template.encoding):,} words, but the limit is {MAX_WORD_COUNT:,}"
            template.add_error(SyntaxDiagnostic(codes.INSTRUCTION_LENGTH, message, template.opcode_token_index))
        if self.index < len(tokens):
            self._parse_trailing_tokens()

    def _parse_trailing_tokens(self) -> None:
        template, tokens = self.template, self.tokens
        if tokens[self.index].startswith("!") and not template.is_malformed:
            if self.context is None:
                return
            RawWordParser(template, self.context).parse_trailing_words(self.index)
        elif not template.is_malformed:
            actual = describe_token(tokens[self.index])
            message = f"Expected a new instruction after the operands of {template.op}, but found {actual}"
            template.add_error(
                SyntaxDiagnostic(codes.STRAY_TEXT, message, self.index, len(tokens) - 1), is_malformed=False
            )
        elif not template.is_unencodable:
            template.is_unencodable = not tokens[self.index].startswith("!")
            if not template.is_unencodable:
                return
        elif is_unterminated(tokens[-1]) and all(error.token_index < len(tokens) - 1 for error in template.diagnostics):
            template.add_error(SyntaxDiagnostic(codes.BAD_STRING, codes.UNTERMINATED_STRING_MESSAGE, len(tokens) - 1))
        self.index = len(tokens)

    def _parse_result_and_opcode(self) -> InstructionSpec | None:
        """Parse `%result = OpName` or `OpName`, and return the opcode's grammar entry, or None after an error."""
        template, tokens = self.template, self.tokens
        has_assignment = tokens[0].startswith("%")
        try:
            if has_assignment:
                self._parse_result()
            template.opcode_token_index = self.index
            instruction = self._parse_opcode(tokens[self.index])
            if has_assignment and not instruction.has_result:
                self.index = 0
                raise _ParseError(codes.RESULT_ID, f"{template.op} has no result, so it cannot be assigned to an id")
            if instruction.has_result and not has_assignment:
                raise _ParseError(
                    codes.RESULT_ID, f"{template.op} has a result, so it must be written %name = {template.op}"
                )
        except _ParseError as error:
            self._record_error(error)
            return None
        self.index += 1
        return instruction

    def _parse_result(self) -> None:
        tokens = self.tokens
        is_id = tokens[0] == ID_PLACEHOLDER or tokens[0].startswith(f"{ID_PLACEHOLDER}=")
        if is_id:
            self.template.result = _RESULT
            self.id_count = 1
        if tokens[0] == ID_PLACEHOLDER and tokens[1:2] == ("=",) and len(tokens) > 2:
            self.index = 2
            return
        # The opcode still determines the module's structure, such as where a block begins.
        candidates = (self.opcodes.get(token.rpartition("=")[2]) for token in tokens[:3])
        if instruction := next(filter(None, candidates), None):
            self.template.op = instruction.name
        if tokens[0] == ID_PLACEHOLDER and tokens[1:2] == ("=",):
            self.index = 1
            raise _ParseError(codes.UNKNOWN_OPCODE, "Expected an opcode after =")
        if is_id:
            raise _ParseError(codes.RESULT_ID, "Expected = after this id, with a space on each side")
        raise _ParseError(
            codes.EXPECTED_ID,
            f"Expected an id of only letters, digits and underscores, but found {describe_token(tokens[0])}",
        )

    def _parse_opcode(self, token: str) -> InstructionSpec:
        template = self.template
        if token in self.opcodes:
            template.spec = self.opcodes[token]
            template.op = template.spec.name
            return template.spec
        if token == "OpUnknown" or token.startswith("!"):
            raise _ParseError(
                codes.RESULT_ID,
                "An instruction in raw words cannot start with `%id =`; write its result id as an operand",
            )
        if is_unterminated(token):
            raise _ParseError(codes.BAD_STRING, codes.UNTERMINATED_STRING_MESSAGE)
        suggestion = f"Op{token}" if f"Op{token}" in self.opcodes else suggest_known_name(token, self.opcodes.keys())
        if suggestion:
            template.op = self.opcodes[suggestion].name
        code = codes.UNKNOWN_OPCODE if suggestion or self.index or token.startswith("Op") else codes.STRAY_TEXT
        actual = describe_unknown_name(token, suggestion) if token.startswith("Op") else describe_token(token)
        raise _ParseError(code, f"Expected an opcode, but found {actual}", suggestion)

    def _parse_operands(self, instruction: InstructionSpec) -> None:
        template, tokens = self.template, self.tokens
        self.expected_operands = ExpectedOperands(instruction)
        template.encoding.append(instruction.opcode)
        position = -1
        while self.expected_operands:
            position += 1
            spec, parent_enumerant = self.expected_operands.pop_operand()
            if spec.kind.name == "IdResult":
                template.encoding.append(~0)
                continue
            if self.index == len(tokens):
                if not spec.quantifier and not template.is_malformed:
                    title = "" if spec.title == spec.kind.name else f"{spec.title}, "
                    message = (
                        f"{parent_enumerant or template.op} is missing an operand: {title}{_describe_expected(spec)}"
                    )
                    template.add_error(
                        SyntaxDiagnostic(codes.MISSING_OPERAND, message, template.opcode_token_index, self.index - 1)
                    )
                break
            if tokens[self.index].startswith("!"):
                self.index = RawWordParser(template, self.context).parse_operands(self.index, self.id_count, position)
                return
            if position == _CONTEXT_OPERAND.get(template.op) and tokens[self.index] == ID_PLACEHOLDER:
                template.context_id_index = self.id_count
            if not self._parse_operand(spec, parent_enumerant):
                return
        template.encoding[0] |= len(template.encoding) << 16
        if not template.diagnostics and self.index == len(tokens) and len(template.encoding) <= MAX_WORD_COUNT:
            self._set_validation_cache_key()

    def _set_validation_cache_key(self) -> None:
        """Key the template by its tokens without their payloads, if it has any."""
        literals = [operand for operand in self.template.operands if operand.id_index is None]
        if payload_indexes := [operand.token_index for operand in literals if operand.is_payload]:
            tokens = ["" if index in payload_indexes else token for index, token in enumerate(self.tokens)]
            self.template.validation_cache_key = " ".join(tokens)

    def _parse_operand(self, spec: OperandSpec, parent_enumerant: str | None) -> bool:
        """Parse the current token as the operand `spec`, and return whether parsing can continue."""
        template = self.template
        token = self.tokens[self.index]
        can_continue = True
        try:
            if is_unterminated(token):
                raise _ParseError(codes.BAD_STRING, codes.UNTERMINATED_STRING_MESSAGE)
            if spec.kind.is_id:
                if token != ID_PLACEHOLDER:
                    raise self._make_mismatch_error(codes.EXPECTED_ID, spec, token)
                template.add_operand(ParsedOperand(spec, self.index, None, self.id_count, parent_enumerant))
                template.encoding.append(~self.id_count)
            else:
                parse_literal = _LITERAL_PARSERS.get(
                    spec.kind.name,
                    _Parser._parse_number if spec.kind.category == "Literal" else _Parser._parse_enumerant,
                )
                value, encoded = parse_literal(self, spec, token)
                template.add_operand(ParsedOperand(spec, self.index, value, None, parent_enumerant, encoded))
                template.encoding += encoded
        except _ParseError as error:
            self._record_error(error)
            # After a token of the wrong kind, later tokens are probably misaligned with their operands too.
            can_continue = not error.is_fatal
        if token == ID_PLACEHOLDER:
            self.id_count += 1
        self.index += 1
        return can_continue

    def _parse_number(self, spec: OperandSpec, token: str) -> _ParsedLiteral:
        type = get_number_type(spec, self.context)
        if type is None or (self.template.op == Op.Switch and type.is_float):
            requirement = (
                "Selector must be an integer"
                if self.template.op == Op.Switch
                else "Result Type must be a numeric scalar"
            )
            message = f"The literals of {self.template.op} cannot be parsed: its {requirement} that is declared earlier"
            raise _ParseError(codes.OPERAND_CONTEXT, message, is_fatal=True)
        if token == ID_PLACEHOLDER:
            raise self._make_mismatch_error(codes.BAD_LITERAL, spec, token)
        return self._parse_typed_number(token, type)

    def _parse_typed_number(self, token: str, type: NumberType) -> _ParsedLiteral:
        try:
            number = parse_number(token, type)
        except LiteralError as error:
            has_unusual_char = not (token.isascii() and token.isprintable())
            message = f"Expected a number, but found {describe_token(token)}" if has_unusual_char else str(error)
            parse_error = _ParseError(codes.BAD_LITERAL, message)
            parse_error.fix_hint = FixHint("replace", error.replacement) if error.replacement else None
            raise parse_error from None
        self._record_warning(number.warning)
        return number.value, number.words

    def _parse_string(self, spec: OperandSpec, token: str) -> _ParsedLiteral:
        if not is_string(token):
            raise self._make_mismatch_error(codes.BAD_STRING, spec, token)
        value, warning = parse_string(token)
        if self.template.op == Op.ExtInstImport and not get_extended_set(value):
            suggestion = find_closest_match(value, [name for name in EXTENDED_SET_NAMES if not name.endswith(".")])
            raise _ParseError(codes.UNKNOWN_SET, codes.describe_unknown_set(value), suggestion and f'"{suggestion}"')
        self._record_warning(warning)
        return value, encode_string(value)

    def _parse_enumerant(self, spec: OperandSpec, token: str) -> _ParsedLiteral:
        kind = spec.kind
        names = token.split("|") if kind.is_mask else [token]
        for name in names:
            if name not in kind.by_name:
                suggestion = suggest_known_name(name, kind.by_name.keys())
                if name.isdecimal() and len(name) < 10 and int(name) in kind.by_value:
                    suggestion = kind.by_value[int(name)].name
                replacement = suggestion and "|".join(suggestion if part == name else part for part in names)
                actual = describe_unknown_name(name, suggestion)
                message = f"Expected {add_article(kind.name)} for {self.template.op}, but found {actual}"
                raise _ParseError(codes.UNKNOWN_ENUMERANT, message, replacement, is_fatal=True)
        enumerants = {kind.by_name[name] for name in names}
        self.expected_operands.expect_parameters(enumerants)
        value = frozenset(bit.name for bit in enumerants if bit.value) if kind.is_mask else kind.by_name[token].name
        return value, (sum(enumerant.value for enumerant in enumerants),)

    def _parse_extended_opcode(self, _: OperandSpec, token: str) -> _ParsedLiteral:
        extended_set = self.context
        if not isinstance(extended_set, InstructionSet):
            message = f"Set must be the result of an earlier OpExtInstImport to resolve {describe_token(token)}"
            raise _ParseError(codes.OPERAND_CONTEXT, message, is_fatal=True)
        if instruction := extended_set.by_name.get(token):
            self.template.extended = instruction
            self.expected_operands.expect_extended_operands(instruction, extended_set)
            return instruction.name, (instruction.opcode,)
        try:
            number = parse_immediate(token) if extended_set.is_non_semantic else None
        except LiteralError:
            number = None
        if number is None:
            expected = (
                f"an instruction of {extended_set.name.rstrip('.')}"
                if extended_set.by_name
                else "an instruction number"
            )
            suggestion = suggest_known_name(token, extended_set.by_name.keys())
            message = f"Expected {expected}, but found {describe_unknown_name(token, suggestion)}"
            raise _ParseError(codes.UNKNOWN_OPCODE, message, suggestion, is_fatal=True)
        self.expected_operands.expect_extended_operands(None, extended_set)
        instruction = extended_set.by_opcode.get(number)
        # With a numeric opcode any operands assemble, so the grammar applies only if the required ones are present.
        if instruction and sum(not spec.quantifier for spec in instruction.operands) < len(self.tokens) - self.index:
            self.template.extended = instruction
            return instruction.name, (number,)
        return number, (number,)

    def _parse_spec_constant_opcode(self, _: OperandSpec, token: str) -> _ParsedLiteral:
        if token not in SPEC_CONSTANT_OPERATIONS:
            unprefixed = token.removeprefix("Op")
            suggestion = (
                unprefixed
                if unprefixed in SPEC_CONSTANT_OPERATIONS
                else suggest_known_name(token, SPEC_CONSTANT_OPERATIONS.keys())
            )
            message = (
                "Expected an opcode that OpSpecConstantOp supports, without the Op prefix, "
                f"but found {describe_token(token)}"
            )
            raise _ParseError(codes.UNKNOWN_OPCODE, message, suggestion, is_fatal=True)
        instruction = self.template.extended = SPEC_CONSTANT_OPERATIONS[token]
        self.expected_operands.expect_spec_constant_operands(instruction)
        return instruction.name, (instruction.opcode,)

    def _make_mismatch_error(self, code: Code, spec: OperandSpec, token: str) -> _ParseError:
        # The grammar names a variadic operand by a list, such as "Member 0 type, member 1 type, ...".
        title = "Each remaining operand" if spec.title.endswith("...") else spec.title
        message = f"{title} of {self.template.op} must be {_describe_expected(spec)}, but is {describe_token(token)}"
        is_misspelled_id = token.startswith("%") and token != ID_PLACEHOLDER
        return _ParseError(code, message, is_fatal=not is_misspelled_id)

    def _record_error(self, error: _ParseError) -> None:
        self.template.add_error(SyntaxDiagnostic(error.code, error.message, self.index, fix_hint=error.fix_hint))

    def _record_warning(self, warning: str | None) -> None:
        if warning:
            self.template.add_warning(SyntaxDiagnostic(codes.SURPRISING_LITERAL, warning, self.index))


_LITERAL_PARSERS = {
    "LiteralString": _Parser._parse_string,
    "LiteralExtInstInteger": _Parser._parse_extended_opcode,
    "LiteralSpecConstantOpInteger": _Parser._parse_spec_constant_opcode,
}


def _describe_expected(spec: OperandSpec) -> str:
    if spec.kind.is_id:
        return "an id"
    if spec.kind.category != "Literal":
        return add_article(spec.kind.name)
    names = {
        "LiteralString": "a quoted string",
        "LiteralExtInstInteger": "a name",
        "LiteralSpecConstantOpInteger": "a name",
    }
    return names.get(spec.kind.name, "a number")
