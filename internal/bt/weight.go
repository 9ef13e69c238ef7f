package bt

import "strings"

// What the parts of a node take in bytes: in the tree, and in the descriptions of it that monitors make.
const (
	nodeWeight     = 200
	usualLabels    = 200 // bytes of a node's file, type and name that nodeWeight covers
	instanceWeight = 600
	portWeight     = 150
	attrWeight     = 32
	bindingWeight  = 250
	defaultWeight  = 100
	usualTokens    = 8 // of a default, that defaultWeight covers
	remapWeight    = 150
	stepWeight     = 350 // of a key that is a field of another
	tokenWeight    = 200
	byteWeight     = 4
	escapeWeight   = 20
)

// Weight estimates the memory, in bytes, that each node made from e takes, without the nodes under it.
func (e *Element) Weight() int64 {
	labels := len(e.File) + len(e.Spec.Name) + len(e.Name)
	weight := nodeWeight + e.ExtraWeight + int64(byteWeight*max(0, labels-usualLabels)+portWeight*len(e.Spec.Ports))
	for _, a := range e.Attrs {
		weight += attrWeight + textWeight(a.Name) + textWeight(a.Value)
	}
	for _, b := range e.Bindings {
		switch {
		case !b.Given:
			weight += defaultWeight + textWeight(b.Text) + max(0, ParsedWeight(b.Text)-usualTokens*tokenWeight)
		case b.Key == "":
			weight += bindingWeight + ParsedWeight(b.Text)
		default:
			weight += bindingWeight + int64(stepWeight*steps(b.Key))
		}
	}
	if e.Guards != nil {
		for _, program := range e.Guards {
			if program != nil {
				weight += bindingWeight + ParsedWeight(program.String())
			}
		}
	}
	if e.Call != nil {
		weight += instanceWeight + remapWeight*int64(len(e.Call.Remaps)+len(e.Call.Literals))
		for _, key := range e.Call.Remaps {
			weight += int64(stepWeight * steps(key))
		}
	}
	return weight
}

// textWeight is that of text that is only copied, with the characters that XML or JSON spell out.
func textWeight(text string) int64 {
	weight := byteWeight * int64(len(text))
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '&' || c == '\'' || c == '<' || c == '>' {
			weight += escapeWeight
		}
	}
	return weight
}

// ParsedWeight estimates what a script, a list or a message takes once it has been read. Each word and sign becomes an object.
func ParsedWeight(text string) (weight int64) {
	inWord := false
	for i := range len(text) {
		sign := strings.IndexByte(`!&'(*+,-/:;<=>?[^{|~`, text[i]) >= 0 || text[i] == '.' && !strings.ContainsAny(text[i+1:min(i+2, len(text))], "0123456789")
		word := !sign && text[i] > ' '
		if sign || word && !inWord {
			weight += tokenWeight
		}
		inWord = word
	}
	return weight
}
