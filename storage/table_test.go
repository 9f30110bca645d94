package storage

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

func relationOf(t testing.TB, db *DB, def *catalog.Table) *Relation {
	t.Helper()
	tx := begin(t, db)
	t.Cleanup(tx.Rollback)
	relation, err := tx.Relation(def)
	require.NoError(t, err)
	return relation
}

func TestBoundsSkipGroupsAndLoseNoRow(t *testing.T) {
	const total = 3*table.GroupRows + 10
	db := open(t, crashfs.New(1))
	def := create(t, db, rowTable("t", false), batchOf(someRows(0, total)...))
	for _, c := range []struct {
		op            compare.Op
		value         int64
		skipped, rows int64
	}{
		{compare.Equal, table.GroupRows, 2, table.GroupRows},
		{compare.Less, table.GroupRows, 2, table.GroupRows},
		{compare.LessOrEqual, table.GroupRows, 1, 2 * table.GroupRows},
		{compare.Greater, table.GroupRows - 1, 1, 2 * table.GroupRows},
		{compare.GreaterOrEqual, table.GroupRows - 1, 0, 3 * table.GroupRows},
		{compare.NotEqual, 0, 0, 3 * table.GroupRows},
		{compare.Equal, -1, 3, 0},
	} {
		relation, rows := relationOf(t, db, def), int64(0)
		request := rowsource.ScanRequest{Bounds: []rowsource.Bound{{Field: 0, Op: c.op, Value: vector.IntValue(c.value)}}}
		require.NoError(t, scan(relation, request, func(batch *vector.Batch) { rows += int64(batch.Len) }))
		require.Equal(t, c.rows+10, rows, "%+v", c) // the tail is always read
		require.Equal(t, ScanStats{Groups: 4 - c.skipped, SkippedGroups: c.skipped}, relation.Stats(), "no column, so no page")
	}
}

func TestScansDeliverOneDictionaryInSmallBatches(t *testing.T) {
	db := openAt(t, "", Options{})
	want := someRows(0, 2*table.GroupRows+7)
	def := create(t, db, rowTable("t", false), batchOf(want...))
	relation, dictionaries, at := relationOf(t, db, def), map[*vector.Dictionary]bool{}, 0
	require.NoError(t, scan(relation, rowsource.ScanRequest{Fields: []int{2, 0}, BatchRows: 1000}, func(batch *vector.Batch) {
		require.LessOrEqual(t, batch.Len, 1000)
		require.True(t, batch.Cols[0].Dict.Sorted)
		require.Equal(t, want[at].label, batch.Cols[0].Value(0).Text)
		require.Equal(t, want[at].id, batch.Cols[1].Data[0])
		dictionaries[batch.Cols[0].Dict], at = true, at+batch.Len
	}))
	require.Equal(t, len(want), at)
	require.Len(t, dictionaries, 2, "one for both groups, and one for the tail")
	require.Positive(t, relation.Stats().Hits)
	require.Zero(t, relation.Stats().Reads)
}

func TestOrderedByIsExactForOneKeyAndForPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	orders := [3]func(a, b row) int{
		func(a, b row) int { return cmp.Compare(a.id, b.id) },
		func(a, b row) int { return cmp.Compare(a.amount, b.amount) },
		func(a, b row) int { return cmp.Compare(cmp.Or(a.label, "~"), cmp.Or(b.label, "~")) }, // NULL is last
	}
	by := func(i, j int) func(a, b row) int {
		return func(a, b row) int { return cmp.Or(orders[i](a, b), orders[j](a, b)) }
	}
	db := openAt(t, "", Options{})
	for trial := range 150 {
		rows := make([]row, [...]int{1, 5, 40, 700, 1500}[r.IntN(5)]+table.GroupRows*(1-min(trial%50, 1)))
		for i := range rows {
			rows[i] = row{r.Int64N(30), r.Int64N(1000), labels[r.IntN(5)]}
		}
		slices.SortFunc(rows, by(r.IntN(3), r.IntN(3)))
		cut := r.IntN(len(rows))
		if cut > 0 && r.IntN(2) == 0 {
			rows[cut], rows[cut-1] = rows[cut-1], rows[cut]
		}
		require.NoError(t, commit(creating("t"), appending("t", rows[:cut])).run(db))
		require.NoError(t, commit(appending("t", rows[cut:])).run(db))
		relation := relationOf(t, db, find(begin(t, db), "t"))
		for i := range 3 {
			require.Equal(t, slices.IsSortedFunc(rows, orders[i]), relation.OrderedBy([]rowsource.FieldOrder{{Field: i}}))
			for j := range 3 {
				require.Equal(t, slices.IsSortedFunc(rows, by(i, j)), relation.OrderedBy([]rowsource.FieldOrder{{Field: i}, {Field: j}}))
			}
		}
		if slices.ContainsFunc(rows, func(r row) bool { return r.label == "" }) {
			require.False(t, relation.OrderedBy([]rowsource.FieldOrder{{Field: 2, Direction: compare.Direction{NullsFirst: true}}}))
		}
		require.False(t, relation.OrderedBy([]rowsource.FieldOrder{{Field: 0, Direction: compare.Direction{Desc: true}}}))
	}
}

func TestKeysAreEnforcedEverywhere(t *testing.T) {
	const total = 2*table.GroupRows + 5
	files := crashfs.New(1)
	rows := someRows(0, total)
	rand.New(rand.NewPCG(1, 2)).Shuffle(total, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	def := create(t, open(t, files), rowTable("t", true), batchOf(rows...))
	write(t, open(t, files.PowerCut()), func(tx *Tx) error {
		taken := []row{rows[total-1], rows[0], rows[table.GroupRows+4097]}
		for _, r := range taken {
			requireCode(t, sqlerr.UniqueViolation, tx.Append(def, batchOf(row{id: -1}, r)))
		}
		err := tx.Append(def, batchOf(row{id: -1}, row{id: -2}, row{id: -1}))
		require.Equal(t, `duplicate key value violates unique constraint "t_pkey"`, sqlerr.From(err).Message)
		require.Equal(t, "Key (id)=(-1) already exists.", sqlerr.From(err).Detail)

		ids, err := tx.FindKey(def, 0, batchOf(append(taken, row{id: -1})...))
		require.NoError(t, err)
		require.EqualValues(t, NoRow, ids[3])
		fetched, err := tx.Fetch(def, ids[:3])
		require.NoError(t, err)
		require.Equal(t, batchOf(taken...).Cols[1].Data, fetched.Cols[1].Data)

		savepoint := tx.Savepoint()
		deleted, err := tx.Delete(def, []int64{ids[1], ids[1], 1 << 40})
		require.NoError(t, err)
		require.Equal(t, 1, deleted)
		live, err := tx.Live(def, ids[1])
		require.NoError(t, err)
		require.False(t, live)
		require.NoError(t, tx.Append(def, batchOf(rows[0], row{id: -1})))
		tx.RollbackTo(savepoint)
		requireCode(t, sqlerr.UniqueViolation, tx.Append(def, batchOf(rows[0])))
		return tx.Append(def, batchOf(row{id: -1}))
	})
}

func TestKeysAreFoundThroughTheFilterOfManyGroups(t *testing.T) {
	const total = 18 * table.GroupRows
	scattered := func(i int) int64 { return int64(i) * 48271 * 48271 % 2147483647 }
	ids := &vector.Vector{Type: types.Int8, Data: make([]int64, total)}
	for i := range ids.Data {
		ids.Data[i] = scattered(i)
	}
	db, def := openAt(t, "", Options{}), rowTable("t", true).WithoutColumn(2).WithoutColumn(1)
	def = create(t, db, def, &vector.Batch{Cols: []*vector.Vector{ids}, Len: total})
	verify := func(tx *Tx, deleted func(i int) bool) {
		wanted := vector.New(types.Int8)
		for i := 0; i < total+5000; i += 997 {
			wanted.Data = append(wanted.Data, scattered(i))
		}
		found, err := tx.FindKey(def, 0, &vector.Batch{Cols: []*vector.Vector{wanted}, Len: wanted.Len()})
		require.NoError(t, err)
		for i, id := range found {
			require.Equal(t, i*997 < total && !deleted(i*997), id != NoRow, i)
		}
	}
	// With the first group gone, every run begins at another group.
	doomed := make([]int64, table.GroupRows)
	for i := range doomed {
		doomed[i] = int64(i)
	}
	write(t, db, func(tx *Tx) error {
		verify(tx, func(int) bool { return false })
		_, err := tx.Delete(def, doomed)
		return err
	})
	verify(begin(t, db), func(i int) bool { return i < table.GroupRows })
}

func TestUpdateChecksKeysRowByRow(t *testing.T) {
	db := openAt(t, "", Options{})
	def := create(t, db, rowTable("t", true), batchOf(someRows(1, 3)...))
	write(t, db, func(tx *Tx) error {
		requireCode(t, sqlerr.UniqueViolation, tx.Update(def, []int64{0, 1, 2}, batchOf(someRows(2, 3)...)))
		return tx.Update(def, []int64{0, 1, 2}, batchOf(someRows(0, 3)...))
	})
	require.Equal(t, someRows(0, 3), rowsOf(t, db, "t"))
}

func TestAlterTableRewritesNothingAndSurvivesACrash(t *testing.T) {
	files := crashfs.New(1)
	db := open(t, files)
	def := create(t, db, rowTable("t", true), batchOf(someRows(0, 1000)...))
	require.NoError(t, commit(appending("t", someRows(1000, 1))).run(db))
	size := len(files.Files()[testPath])
	write(t, db, func(tx *Tx) (err error) {
		refused := func(code sqlerr.Code, edit func(*catalog.Table)) {
			edited := def.Clone()
			edit(edited)
			_, err := tx.AlterTable(background, edited)
			requireCode(t, code, err)
		}
		refused(sqlerr.NotNullViolation, func(d *catalog.Table) { d.Columns[2].NotNull = true })
		refused(sqlerr.UniqueViolation, func(d *catalog.Table) { d.Keys = append(d.Keys, catalog.Key{Columns: []int{2}}) })
		refused(sqlerr.NotNullViolation, func(d *catalog.Table) {
			d.Columns = append(d.Columns, catalog.Column{Name: "new", Type: types.Int8, NotNull: true})
		})
		def = def.WithoutColumn(1)
		def.Columns = append(def.Columns,
			catalog.Column{Name: "amount", Type: types.Text, Backfill: new(vector.TextValue("old"))},
			catalog.Column{Name: "empty", Type: types.Int8})
		def.Keys = append(def.Keys, catalog.Key{Name: "nulls never conflict", Columns: []int{1, 3}})
		def, err = tx.AlterTable(background, def)
		return err
	})
	require.Len(t, files.Files()[testPath], size)
	verify := func(db *DB) {
		tx := begin(t, db)
		defer tx.Rollback()
		require.Equal(t, def, find(tx, "t"))
		values := valuesOf(t, tx, def)
		for _, id := range []int64{1, 1000} {
			label := vector.TextValue(someRows(id, 1)[0].label)
			require.Equal(t, []vector.Value{vector.IntValue(id), label, vector.TextValue("old"), vector.Null(types.Int8)}, values[id])
		}
		requireSound(t, db)
	}
	verify(db)
	verify(open(t, files.PowerCut()))
	require.NoError(t, connect(db).Vacuum(background, 0, "t"))
	verify(open(t, files.PowerCut()))
}

func TestNumericsWithoutACommonScaleShareATable(t *testing.T) {
	files := crashfs.New(1)
	db := open(t, files)
	def := create(t, db, &catalog.Table{Name: "t", Columns: []catalog.Column{{Name: "n", Type: types.Numeric}}})
	pair := []vector.Value{{Type: types.Numeric, High: 1 << 60}, {Type: types.Numeric, Lane: 1, Scale: 30}}
	var want [][]vector.Value
	for _, rows := range []int{600, 4} {
		write(t, db, func(tx *Tx) error {
			for i := range rows {
				v, err := pair[i%2].Vector()
				require.NoError(t, err)
				require.NoError(t, tx.Append(def, &vector.Batch{Cols: []*vector.Vector{v}, Len: 1}))
				want = append(want, pair[i%2:][:1])
			}
			return nil
		})
	}
	require.Equal(t, want, valuesOf(t, begin(t, open(t, files.PowerCut())), def))
}

func TestRowsThatShareALongTextStillMakeSmallGroups(t *testing.T) {
	const rows, length = 40, 2 << 20
	db, texts := openAt(t, "", Options{}), vector.New(types.Text)
	require.NoError(t, texts.Fill(vector.TextValue(string(make([]byte, length))), rows))
	def := &catalog.Table{Name: "t", Columns: []catalog.Column{{Name: "s", Type: types.Text}}}
	relation, bytes := relationOf(t, db, create(t, db, def, &vector.Batch{Cols: []*vector.Vector{texts}, Len: rows})), 0
	require.NoError(t, scan(relation, rowsource.ScanRequest{Fields: []int{0}}, func(batch *vector.Batch) {
		for row := range batch.Len {
			bytes += len(batch.Cols[0].Text(row))
		}
	}))
	require.Equal(t, rows*length, bytes)
	require.EqualValues(t, 3, relation.Stats().Groups)
}

func TestTableWithoutColumnsCountsItsRows(t *testing.T) {
	files := crashfs.New(1)
	def := create(t, open(t, files), &catalog.Table{Name: "t"}, &vector.Batch{Len: table.GroupRows + 3})
	db := open(t, files.PowerCut())
	require.Len(t, valuesOf(t, begin(t, db), def), table.GroupRows+3)
	requireSound(t, db)
}

func TestSerialsSkipWhatWasRolledBackAndSurviveACrash(t *testing.T) {
	files := crashfs.New(1)
	db := open(t, files)
	def := create(t, db, rowTable("t", false))
	take := func(tx *Tx, want int64) error {
		first, err := tx.NextSerial(def, 0, 10)
		require.Equal(t, want, first)
		return err
	}
	write(t, db, func(tx *Tx) error {
		defer tx.RollbackTo(tx.Savepoint())
		return take(tx, 1)
	})
	write(t, db, func(tx *Tx) error { return take(tx, 11) })
	write(t, open(t, files.PowerCut()), func(tx *Tx) error {
		require.NoError(t, tx.Truncate(def, false))
		require.NoError(t, take(tx, 21))
		require.NoError(t, tx.Truncate(def, true))
		return take(tx, 1)
	})
}

func BenchmarkLoadAndScan(b *testing.B) {
	const rows = 16 * table.GroupRows
	db, batch := openAt(b, "", Options{}), batchOf(someRows(0, rows)...)
	perRow := func(b *testing.B) { b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row") }
	for _, name := range []string{"plain", "keyed"} {
		b.Run("load "+name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, commit(dropping("t")).run(db))
				create(b, db, rowTable("t", name == "keyed"), batch)
			}
			perRow(b)
		})
	}
	b.Run("scan", func(b *testing.B) {
		require.NoError(b, commit(dropping("t")).run(db))
		relation := relationOf(b, db, create(b, db, rowTable("t", false), batch))
		for b.Loop() {
			require.NoError(b, scan(relation, rowsource.ScanRequest{Fields: []int{0, 1, 2}}, func(*vector.Batch) {}))
		}
		perRow(b)
	})
}
