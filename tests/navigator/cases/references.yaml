# Step 0 is `depot.look`, and `args` go to `depot.quote` as step 1.
# `issues` and `unproved` map each field to the code or words expected for it.
same type: {args: {item: {$from: 0, path: item}}}
integer as number: {args: {weight: {$from: 0, path: count}}}
choice as text: {args: {item: {$from: 0, path: state}}}
whole output: {args: {extras: {$from: 0}}}
inside a list: {args: {tags: [a, {$from: 0, path: item}]}}
inside a model: {args: {to: {street: {$from: 0, path: item}, floor: {$from: 0, path: count}}}}
inside a union: {args: {either: [{$from: 0, path: item}]}}
list as a member of a union: {args: {either: {$from: 0, path: tags}}}
deep in free data: {args: {extras: {a: [{b: {$from: 0, path: crates}}]}}}
the envelope: {args: {item: {$from: 0, path: warning_card.code}}}
escaped: {args: {extras: {$literal: {$from: 9}}}}

list index: {args: {item: {$from: 0, path: crates.0.label}}, unproved: {item: may be absent}}
bracketed index: {args: {item: {$from: 0, path: "crates[0].label"}}, unproved: {item: may be absent}}
key with a dot: {args: {item: {$from: 0, path: [by_file, a.txt]}}, unproved: {item: may be absent}}
nullable: {args: {item: {$from: 0, path: note}}, unproved: {item: depends on the value}}
pattern: {args: {code: {$from: 0, path: item}}, unproved: {code: depends on the value}}
text as a choice: {args: {speed: {$from: 0, path: item}}, unproved: {speed: depends on the value}}
bounded list: {args: {tags: {$from: 0, path: tags}}, unproved: {tags: depends on the value}}
rule that may not read the value: {args: {item: {$from: 0, path: item}, least: 2, most: 1}, unproved: {args: needs the real values}}
rule across fields: {args: {least: 2, most: {$from: 0, path: count}}, unproved: {args: needs the real values}}

itself: {args: {item: {$from: 1, path: item}}, issues: {item: NAV_BAD_REFERENCE}}
later: {args: {item: {$from: 2, path: item}}, issues: {item: NAV_BAD_REFERENCE}}
negative: {args: {item: {$from: -1, path: item}}, issues: {item: NAV_BAD_REFERENCE}}
step as text: {args: {item: {$from: "0", path: item}}, issues: {item: NAV_BAD_REFERENCE}, says: not str}
step as boolean: {args: {item: {$from: false, path: item}}, issues: {item: NAV_BAD_REFERENCE}}
stray key: {args: {item: {$from: 0, pth: item}}, issues: {item: NAV_BAD_REFERENCE}, says: "`path`?"}
misspelt path: {args: {item: {$from: 0, path: iten}}, issues: {item: NAV_BAD_REFERENCE}, says: "`item`?"}
misspelt inner path: {args: {item: {$from: 0, path: crates.0.lable}}, issues: {item: NAV_BAD_REFERENCE}, says: "`label`?"}
index left out: {args: {item: {$from: 0, path: crates.label}}, issues: {item: NAV_BAD_REFERENCE}, says: an index}
negative index: {args: {item: {$from: 0, path: tags.-1}}, issues: {item: NAV_BAD_REFERENCE}}
into text: {args: {item: {$from: 0, path: item.0}}, issues: {item: NAV_BAD_REFERENCE}}
empty part: {args: {item: {$from: 0, path: crates..label}}, issues: {item: NAV_BAD_REFERENCE}}

integer as text: {args: {item: {$from: 0, path: count}}, issues: {item: NAV_TYPE_MISMATCH}}
boolean as integer: {args: {least: {$from: 0, path: low}}, issues: {least: NAV_TYPE_MISMATCH}}
other choices: {args: {speed: {$from: 0, path: state}}, issues: {speed: NAV_TYPE_MISMATCH}}
other items: {args: {sizes: {$from: 0, path: tags}}, issues: {sizes: NAV_TYPE_MISMATCH}, says: array of string}
other model: {args: {to: {$from: 0, path: crates.0}}, issues: {to: NAV_TYPE_MISMATCH}}
mismatch in a list: {args: {sizes: [1, {$from: 0, path: item}]}, issues: {sizes.1: NAV_TYPE_MISMATCH}}

unknown parameter: {args: {itme: {$from: 0, path: item}}, issues: {itme: INPUT_VALIDATION}}
bad neighbour: {args: {item: {$from: 0, path: item}, least: one}, issues: {least: INPUT_VALIDATION}}
bad neighbour in a list: {args: {tags: [1, {$from: 0, path: item}]}, issues: {tags.0: INPUT_VALIDATION}}
missing neighbour: {args: {to: {floor: {$from: 0, path: count}}}, issues: {to.street: INPUT_VALIDATION}}
list where text belongs: {args: {item: [{$from: 0, path: item}]}, issues: {item: INPUT_VALIDATION}}
list too long: {args: {tags: [{$from: 0, path: item}, b, c, d]}, issues: {tags: INPUT_VALIDATION}}
escaped value is validated: {args: {item: {$literal: 3}}, issues: {item: INPUT_VALIDATION}}
rule on presence: {args: {to: {street: {$from: 0, path: item}}, either: x}, issues: {args: INPUT_VALIDATION}, says: not both}
