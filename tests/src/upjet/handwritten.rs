//! The Go that an upjet provider's maintainer writes, around the parts that a test chooses.

use crate::Project;

#[derive(Default)]
pub struct Handwritten<'a> {
    /// The entries of the table of naming rules.
    pub names: &'a str,
    /// Statements that add configurators to the provider `p`.
    pub configurators: &'a str,
    /// The entries of the Terraform provider's configuration, from `creds` and `pc.Spec`.
    pub arguments: &'a str,
}

const PROVIDER: &str = r#"package config

import (
	"github.com/crossplane/upjet/v2/pkg/config"
)

var names = map[string]config.ExternalName{
NAMES
}

func Provider() *config.Provider {
	p := config.NewProvider(nil, "demo", "example.org/provider", nil,
		config.WithDefaultResourceOptions(func(r *config.Resource) {
			if rule, ok := names[r.Name]; ok {
				r.ExternalName = rule
			}
		}))
CONFIGURATORS
	return p
}
"#;

const CLIENT: &str = r#"package clients

import (
	"encoding/json"

	"example.org/provider/apis/v1beta1"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/upjet/v2/pkg/terraform"
)

func Builder() terraform.SetupFn {
	return func(ctx Context, kube Client, mg resource.Managed) (terraform.Setup, error) {
		setup, pc := terraform.Setup{}, &v1beta1.ProviderConfig{}
		if err := kube.Get(ctx, keyOf(mg), pc); err != nil {
			return setup, err
		}
		from := pc.Spec.Credentials
		text, err := resource.CommonCredentialExtractor(ctx, from.Source, kube, from.CommonCredentialSelectors)
		if err != nil {
			return setup, err
		}
		creds := map[string]string{}
		if err := json.Unmarshal(text, &creds); err != nil {
			return setup, err
		}
		setup.Configuration = map[string]any{ARGUMENTS}
		return setup, nil
	}
}
"#;

impl Handwritten<'_> {
    pub fn write(&self, project: &Project) {
        let provider = PROVIDER
            .replace("NAMES", self.names)
            .replace("CONFIGURATORS", self.configurators);
        project.write("checkout/config/provider.go", provider);
        let client = CLIENT.replace("ARGUMENTS", self.arguments);
        project.write("checkout/internal/clients/client.go", client);
    }
}
