// A model of how upjet's stock naming rules behave, for the reader to follow. It is never compiled.
//
// Providers build their own rules on these, and replace single members. Written as Go, both go
// through the same reading. `render` and `cut` stand for filling in a Go template, and for taking
// the external name back out of its result.
package config

func NopSetIdentifierArgument(arguments, name any) {}

func ExternalNameAsID(context, name, arguments, setup any) string { return name }

func IDAsExternalName(state any) string { return state["id"] }

func rule(set, id, name any) ExternalName {
	return ExternalName{SetIdentifierArgumentFn: set, GetIDFn: id, GetExternalNameFn: name}
}

func into(argument string) any {
	return func(arguments, name any) {
		if argument != "" {
			arguments[argument] = name
		}
	}
}

var IdentifierFromProvider = rule(NopSetIdentifierArgument, ExternalNameAsID, IDAsExternalName)

var NameAsIdentifier = ParameterAsIdentifier("name")

func ParameterAsIdentifier(argument string) ExternalName {
	return rule(into(argument), ExternalNameAsID, IDAsExternalName)
}

func GetExternalNameFromTemplated(template, id string) string { return cut(template, id) }

func TemplatedStringAsIdentifier(argument, template string) ExternalName {
	return rule(
		into(argument),
		func(context, name, arguments, setup any) string { return render(template, name) },
		func(state any) string { return cut(template, state["id"]) },
	)
}

func FrameworkResourceWithComputedIdentifier(attribute, placeholder string) ExternalName {
	return rule(into(attribute), ExternalNameAsID, func(state any) string { return state[attribute] })
}

// Each option wraps one member, and its function is given the member that it replaces.
func NewExternalNameFrom(parent ExternalName, options ...any) ExternalName {
	derived := rule(parent.SetIdentifierArgumentFn, parent.GetIDFn, parent.GetExternalNameFn)
	for _, option := range options {
		option(derived, parent)
	}
	return derived
}

func WithSetIdentifierArgumentsFn(wrapper any) any {
	return func(derived, parent any) {
		derived.SetIdentifierArgumentFn = func(arguments, name any) {
			wrapper(parent.SetIdentifierArgumentFn, arguments, name)
		}
	}
}

func WithGetIDFn(wrapper any) any {
	return func(derived, parent any) {
		derived.GetIDFn = func(context, name, arguments, setup any) string {
			return wrapper(parent.GetIDFn, context, name, arguments, setup)
		}
	}
}

func WithGetExternalNameFn(wrapper any) any {
	return func(derived, parent any) {
		derived.GetExternalNameFn = func(state any) string {
			return wrapper(parent.GetExternalNameFn, state)
		}
	}
}
