package metadata

import (
	"context"
	"crypto/rand"

	"modernc.org/sqlite"

	"github.com/datus/datus/compiler/source"
)

const maxScriptSize = 64 << 20

func loadScript(ctx context.Context, file File) (*sqliteFile, error) {
	data, err := file.read(maxScriptSize)
	if err != nil {
		return nil, err
	}
	script, err := source.Decode(file.Name, data)
	if err != nil {
		return nil, err
	}
	uri := "file:/" + rand.Text() + "?vfs=memdb"
	loader, err := dialSQLite(ctx, uri)
	if err != nil {
		return nil, err
	}
	defer loader.close()
	err = authorize(loader, func(action sqlite.AuthorizerActionCode, _, _, _, _ string) sqlite.AuthorizerReturnCode {
		if action == sqlite.AuthAttach {
			return sqlite.AuthorizerDeny
		}
		return sqlite.AuthorizerOK
	})
	if err == nil {
		err = loader.exec(ctx, script.Text)
	}
	if err != nil {
		return nil, unreadableSQLite(file, err)
	}
	uri += "&mode=ro"
	connection, err := dialSQLite(ctx, uri)
	if err != nil {
		return nil, err
	}
	return &sqliteFile{File: file, link: connection, uri: uri}, nil
}
