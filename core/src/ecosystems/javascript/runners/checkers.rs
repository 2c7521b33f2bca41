//! The settings of the TypeScript compiler, ESLint and Biome.

use super::configuration::EXTENSIONS;
use crate::ecosystems::language;
use crate::engine::runner::Checker;
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Options, Precedence, Section, SettingFiles, Settings, Syntax, Value,
    options,
};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

pub(super) static CHECKERS: &[Checker] = &[
    Checker {
        recognises: |line| line.is("tsc vue-tsc tsgo").then_some(line.arguments),
        settings: &TSC,
        strict_mode: (
            "strict",
            "noimplicitany noimplicitthis alwaysstrict strictnullchecks strictfunctiontypes \
             strictbindcallapply strictpropertyinitialization useunknownincatchvariables",
        ),
        suppressions: &["@ts-ignore", "@ts-nocheck", "@ts-expect-error"],
    },
    Checker {
        recognises: |line| line.is("eslint xo standard").then_some(line.arguments),
        settings: &ESLINT,
        strict_mode: ("", ""),
        suppressions: &["eslint-disable"],
    },
    Checker {
        recognises: |line| (line.is("biome") && line.subcommand != "format").then_some(line.rest),
        settings: &BIOME,
        strict_mode: ("", ""),
        suppressions: &["biome-ignore"],
    },
];

/// How many files in a row `extends` is followed through.
const MAX_BASES: usize = 4;

static TSC: Dialect = Dialect {
    options: Options { record_option: record_project, ..Options::USUAL },
    files: Some(SettingFiles::new("tsconfig.json", Precedence::FirstOnly, |file, settings| {
        read_tsconfig(file, settings, MAX_BASES)
    })),
    collects: Collects::new("ts tsx mts cts", &[]),
    ..Dialect::new(
        "tsc",
        &[&[
            (ConfigFile, "project|p"),
            (Tightens, "strict* noImplicit* noUnused* noUnchecked* noFallthroughCasesInSwitch"),
            (
                Tightens,
                "alwaysStrict checkJs exactOptionalPropertyTypes useUnknownInCatchVariables",
            ),
            (Eases, "noCheck allowUnreachableCode suppress* noStrictGenericChecks listFilesOnly"),
            (Eases, "showConfig version|v"),
            (Selects(Syntax::Path), "include|files"),
            (Excludes(Syntax::Path), "exclude"),
            (Harmless, "noEmit build|b pretty incremental"),
        ]],
    )
};

static ESLINT: Dialect = Dialect {
    files: Some(SettingFiles {
        extensions: &["js", "mjs", "cjs", "ts", "mts", "json", "yml", "yaml"],
        ..SettingFiles::new(
            "package.json .eslintignore .eslintrc .eslintrc.* eslint.config.* xo.config.*",
            Precedence::Layered,
            read_eslint,
        )
    }),
    collects: Collects::new(EXTENSIONS, &[]),
    ..Dialect::new(
        "ESLint",
        &[&[
            (ConfigFile, "config|c"),
            (Threshold, "max-warnings"),
            (Eases, "rule= no-eslintrc no-config-lookup version|v"),
            (Selects(Syntax::Path), "@"),
            (Excludes(Syntax::Name), "ignore-pattern|ignorePatterns|ignores"),
            (Harmless, "fix cache quiet ext= format= f= report-unused-disable-directives"),
        ]],
    )
};

static BIOME: Dialect = Dialect {
    files: Some(SettingFiles::new("biome.json biome.jsonc", Precedence::FirstOnly, read_biome)),
    collects: Collects::new(EXTENSIONS, &[]),
    ..Dialect::new(
        "Biome",
        &[&[
            (Tightens, "error-on-warnings"),
            (Eases, "skip="),
            (Selects(Syntax::Path), "@"),
            (Excludes(Syntax::Name), "ignore"),
            (Harmless, "write fix"),
        ]],
    )
};

/// `-p` takes a folder as well as a file.
fn record_project(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "-p" | "--project" if !value.ends_with(".json") => {
            settings.set(name, vec![format!("{value}/tsconfig.json")]);
        }
        _ => options::record_option(name, value, settings),
    }
}

fn read_tsconfig(
    file: File,
    settings: &mut Settings,
    bases_left: usize,
) -> Result<Section, String> {
    let config = Value::from_json(file.text)?;
    let mut own = Settings::new(settings.dialect, Some(file.path));
    own.set_all("", config.at("compilerOptions"));
    for key in ["include", "files", "exclude"].into_iter().filter(|key| config.get(key).is_some()) {
        own.set(key, config.at(key).leaves());
    }
    for base in config.at("extends").leaves().iter().filter(|_| bases_left > 0) {
        let name = format!("{}.json", base.trim_end_matches(".json"));
        let path = file.path.parent().resolve(name).unwrap_or_default();
        match file.tree.text(&path) {
            Some(text) => {
                _ = read_tsconfig(
                    File { path: &path, text: &text, ..file },
                    settings,
                    bases_left - 1,
                )?
            }
            // A published base is taken to be strict, as nearly all are.
            None => settings.switch_on("strict", Tightens),
        }
    }
    settings.by_name.append(&mut own.by_name);
    Ok(Section::Present)
}

fn read_eslint(file: File, settings: &mut Settings) -> Result<Section, String> {
    let config = match (file.name().whole, file.name().extension) {
        (".eslintignore", _) => {
            let patterns = file.text.lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
            settings.set("ignores", patterns.map(String::from).collect());
            return Ok(Section::Present);
        }
        ("package.json", _) => {
            let package = Value::from_json(file.text)?;
            package.get("eslintConfig").unwrap_or(package.at("xo")).clone()
        }
        (_, "yml" | "yaml") => Value::from_yaml(file.text)?,
        _ if let Some(language) = language(file.path) => {
            let tree = language.parse(file.path, file.text).map_err(|error| error.to_string())?;
            let objects = tree.descendants().filter(|it| it.kind == Kind::Map);
            let has_settings = |it: &&Node| {
                it.children
                    .iter()
                    .any(|it| matches!(&*it.key().text, "rules" | "ignores" | "ignorePatterns"))
            };
            Value::List(objects.filter(has_settings).map(as_value).collect())
        }
        _ => Value::from_json(file.text)?,
    };
    for part in config.items().iter().chain(config.at("overrides").items()) {
        settings.set_levels(part.at("rules"));
        // Beside other keys, `ignores` only limits those.
        let ignored = part
            .get("ignorePatterns")
            .or(part.get("ignores").filter(|_| part.entries().len() == 1));
        ignored.into_iter().for_each(|it| settings.set("ignores", it.leaves()));
    }
    Ok(Section::Present)
}

/// As much of an expression as is written out.
fn as_value(node: &Node) -> Value {
    let entry = |pair: &Node| (pair.key().text.clone(), as_value(pair.value()));
    match node.kind {
        Kind::Map => Value::Table(node.children.iter().map(entry).collect()),
        Kind::List => Value::List(node.children.iter().map(as_value).collect()),
        Kind::Text | Kind::Number => Value::Text(node.text.clone()),
        _ => Value::List(Vec::new()),
    }
}

fn read_biome(file: File, settings: &mut Settings) -> Result<Section, String> {
    let config = Value::from_json(file.text)?;
    for part in [&config].into_iter().chain(config.at("overrides").items()) {
        let rules = part.at("linter.rules");
        rules.entries().iter().for_each(|(_, group)| settings.set_levels(group));
        for key in ["linter.enabled", "linter.rules.recommended"] {
            if part.at(key).text() == "false" {
                settings.set_level(key, "off");
            }
        }
    }
    let negated = config.at("files.includes").leaves();
    let negated = negated.iter().filter_map(|it| it.strip_prefix('!')).map(String::from);
    let ignored =
        ["files.ignore", "linter.ignore"].into_iter().flat_map(|it| config.at(it).leaves());
    settings.set("ignore", ignored.chain(negated).collect());
    Ok(Section::Present)
}
