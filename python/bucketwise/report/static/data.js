// The experiment's tables. They are embedded by column, and each is parsed when first needed.

const experiment = embedded("experiment");
const parsedTables = {};

const columnsOf = (table) => (parsedTables[table] ??= embedded(table));
const distinct = (values) => [...new Set(values)];

/** The rows of `table` that have every value in `wanted`. An undefined value matches all. */
function select(table, wanted) {
  const columns = columnsOf(table);
  const conditions = Object.entries(wanted).filter(([, value]) => value !== undefined);
  return [...columns.experiment.keys()]
    .filter((index) => conditions.every(([name, value]) => columns[name][index] === value))
    .map((index) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[index]])));
}

/** What selects the same metric and slice as `row`, in any table. */
const subjectOf = ({ metric, dimension, dimension_value }) => ({ metric, dimension, dimension_value });

const pluck = (rows, column) => rows.map((row) => row[column]);

const everyoneFirst = (rows) => rows.sort((a, b) => (b.dimension === "all") - (a.dimension === "all"));

const sliceKey = ({ dimension, dimension_value }) => JSON.stringify({ dimension, dimension_value });

/** An <option> for each slice in `table`. */
function sliceOptions(table) {
  const { dimension, dimension_value } = columnsOf(table);
  const keys = dimension.map((name, index) => sliceKey({ dimension: name, dimension_value: dimension_value[index] }));
  const slices = distinct(keys)
    .sort()
    .map((key) => JSON.parse(key));
  return everyoneFirst(slices).map((slice) => new Option(formatSlice(slice), sliceKey(slice)));
}

/** The view lives in the address, so that a link restores it and Back undoes a step. */
const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function linkTo(changes) {
  const view = Object.entries({ ...currentView(), ...changes }).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(view)}`;
}
