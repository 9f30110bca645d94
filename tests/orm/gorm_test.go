package orm

import (
	"context"
	"net"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/minidb/minidb/server"
	"github.com/minidb/minidb/tests/dbtest"
)

type Visitor struct {
	gorm.Model
	Email   string  `gorm:"size:100;uniqueIndex;not null"`
	Handle  *string `gorm:"unique"`
	Country string  `gorm:"index:by_place;default:NL;comment:where they signed up"`
	City    string  `gorm:"index:by_place"`
	Age     uint8   `gorm:"check:age < 150"`
	Active  bool    `gorm:"default:true"`
	Spent   float64 `gorm:"type:numeric(10,2)"`
	Avatar  []byte
	Visits  []Visit
}

type Visit struct {
	ID        uint
	VisitorID uint
	At        time.Time
}

// changes records the statements that change a definition.
type changes struct {
	logger.Interface
	statements []string
}

var changing = regexp.MustCompile(`^(CREATE|ALTER|DROP) `)

func (c *changes) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	if sql, _ := statement(); changing.MatchString(sql) {
		c.statements = append(c.statements, sql)
	}
}

func TestGORMInTheProcess(t *testing.T) {
	useGORM(t, postgres.New(postgres.Config{Conn: dbtest.Open(t, "")}))
}

func TestGORMThroughTheServer(t *testing.T) {
	db := dbtest.Open(t, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	served := make(chan error)
	go func() { served <- server.Serve(t.Context(), listener, db, server.Options{Password: "secret"}) }()
	t.Cleanup(func() { assert.NoError(t, <-served) })
	useGORM(t, postgres.Open("postgres://ada:secret@"+listener.Addr().String()))
}

func useGORM(t *testing.T, dialector gorm.Dialector) {
	log := &changes{Interface: logger.Discard}
	db, err := gorm.Open(dialector, &gorm.Config{DisableForeignKeyConstraintWhenMigrating: true, Logger: log})
	require.NoError(t, err)
	require.NoError(t, db.AutoMigrate(&Visitor{}, &Visit{}))
	require.NotEmpty(t, log.statements)
	log.statements = nil
	require.NoError(t, db.AutoMigrate(&Visitor{}, &Visit{}))
	assert.Empty(t, log.statements, "a second migration finds nothing to do")

	noon := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
	ada := Visitor{Email: "ada@example.com", Age: 36, Spent: 12.5, Avatar: []byte{0, 255}, Visits: []Visit{{At: noon}, {At: noon.Add(time.Hour)}}}
	require.NoError(t, db.Create(&ada).Error)
	require.Error(t, db.Create(&Visitor{Email: ada.Email}).Error)
	upsert := clause.OnConflict{Columns: []clause.Column{{Name: "email"}}, DoUpdates: clause.AssignmentColumns([]string{"age"})}
	require.NoError(t, db.Clauses(upsert).Create(&Visitor{Email: ada.Email, Age: 37}).Error)

	var found Visitor
	require.NoError(t, db.Preload("Visits").First(&found, ada.ID).Error)
	assert.Equal(t, []any{"NL", uint8(37), true, 12.5, ada.Avatar}, []any{found.Country, found.Age, found.Active, found.Spent, found.Avatar})
	require.Len(t, found.Visits, 2)
	assert.True(t, found.Visits[0].At.Equal(noon))
	require.NoError(t, db.Delete(&found).Error)
	assert.ErrorIs(t, db.First(&found, ada.ID).Error, gorm.ErrRecordNotFound)

	type LongerVisit struct {
		Visit
		Page string `gorm:"index"`
	}
	require.NoError(t, db.Table("visits").AutoMigrate(&LongerVisit{}))
	assert.True(t, db.Migrator().HasColumn("visits", "page"))
	indexes, err := db.Migrator().GetIndexes("visits")
	require.NoError(t, err)
	require.Len(t, indexes, 1)
	assert.Equal(t, []string{"page"}, indexes[0].Columns())
}
