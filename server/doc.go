// Package server serves an open minidb database over PostgreSQL's wire protocol, so that psql, notebooks and dashboards
// can look into the database of a running program.
//
//	listener, err := net.Listen("tcp", "127.0.0.1:5432")
//	...
//	err = server.Serve(ctx, listener, db, server.Options{Password: password, ReadOnly: true})
//
// There is one password and no roles: any user name and database name will do. Clients share the database's buffer pool
// and total_memory_limit with the program, and take none of the connections of the sql.DB.
package server
